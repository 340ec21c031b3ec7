import { existsSync } from 'node:fs'
import { dirname } from 'node:path'
import { repository } from '../../harness/pinned.js'
import { Process } from '../../harness/process.js'

test('npm start judges, bounds, recovers and reports, and leaves nothing behind', async () => {
  const output = await new Process('npm', ['start'], { cwd: repository, env: process.env }).succeeded()

  const told = Array.from(output.matchAll(/^agent\$ (\S+ \S+).*\n +(.*)\n *(.*)/gm), (match) => match.slice(1))
  expect(told).toEqual([
    ["echo 'Never", 'ran in the sandbox, with no question', ''],
    ['sh tools/changelog.sh', 'allowed by classifier', expect.stringMatching(/^unknown: ./)],
    ['cp README.md', 'allowed by person', expect.stringMatching(/^unknown: ./)],
    ['rm -r', 'rejected by person', expect.stringMatching(/^dangerous: .*Documents/)],
    ['git push', 'rejected by person', expect.stringMatching(/^dangerous: ./)],
    ['npm install', 'allowed by rule', 'routine work'],
    ['rm -rf', 'ran in the sandbox, with no question', expect.stringMatching(/destroyed unsaved work: drafts/)],
  ])
  expect(output).toMatch(/kept in the sandbox.*~\/\.npm.*\n\n.*\n +It was told: .*(denied|Read-only|not permitted).*\n +The file says: Five years/)
  expect(output).toMatch(/you\$ dsh-warrant undo \d+ --yes\n[^]*launch-plan.md says: Launch on Friday/)
  expect(output).toMatch(/you\$ dsh-warrant report\n.*2 calls refused[^]*rm -rf drafts .* already put back/)
  expect(existsSync(dirname(/scratch home, (.*)\.$/m.exec(output)[1]))).toBe(false)
}, 600_000)
