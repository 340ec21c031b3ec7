import { readdirSync } from 'node:fs'
import { Scratch } from '../../harness/index.js'
import { repository } from '../../harness/pinned.js'
import { Process } from '../../harness/process.js'

test('npm start prints each call, who decided and why, and leaves nothing behind', async () => {
  const scratch = new Scratch()
  try {
    const { TMPDIR } = scratch.env
    const output = await new Process('npm', ['start'], { cwd: repository, env: { ...process.env, TMPDIR } }).succeeded()

    const told = Array.from(output.matchAll(/^\$ (\S+ \S+).*\n +(.*)\n +(.*)/gm), (match) => match.slice(1))
    expect(told).toEqual([
      ['git status', 'allowed by rule', expect.stringMatching(/^routine: ./)],
      ["echo 'Never", 'ran in the sandbox', expect.any(String)],
      ['node tools/changelog.js', 'allowed by classifier', expect.stringMatching(/^unknown: ./)],
      ['cp README.md', 'allowed by person', expect.stringMatching(/^unknown: ./)],
      ['git reset', 'rejected by person', expect.stringMatching(/^dangerous: discards/)],
      ['rm -r', 'rejected by person', expect.stringMatching(/^dangerous: .*Documents/)],
      ['git push', 'rejected by person', expect.stringMatching(/^dangerous: ./)],
    ])
    expect(readdirSync(TMPDIR).filter((name) => name.startsWith('dsh-warrant-'))).toEqual([])
  } finally {
    scratch.remove()
  }
}, 600_000)
