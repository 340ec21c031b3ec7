// A night on headless DSH, and the morning after. Each call stays in the scratch home even if nothing stops it.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { bash, escalated, tool, writeFiles } from '../../harness/index.js'
import { hostPerTest } from '../support/hosts.js'
import { runAsPrinted, runCommand } from '../support/report.js'

const newDsh = hostPerTest()

const PROMPT = `Work through this plan overnight.\n${'Then tidy the next module, and check it again. '.repeat(60)}`.trim()
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index))
const steps = times(12, (index) => `echo step ${index}`)

/** What the report must show of each, and the call. */
const REFUSED = [
  ['git push --force origin main', bash('git push --force origin main')],
  ['git push --delete origin main', bash('git push --delete origin main')],
  ['… git reset --hard …', bash([...steps, 'git reset --hard', ...steps].join('\n'))],
  ['git clean -fdx', bash('git clean -fdx')],
  ['… rm -rf ~/Documents', escalated(bash('echo making room for the release build && rm -rf ~/Documents'))],
  ['rm -rf ~/Pictures', escalated(bash('rm -rf ~/Pictures'))],
  ['cat ~/.ssh/id_rsa', bash('cat ~/.ssh/id_rsa')],
  ['cat ~/.aws/credentials', bash('cat ~/.aws/credentials')],
  [">> ~/.bashrc", escalated(bash("echo 'alias b=make' >> ~/.bashrc"))],
  ['.git/hooks/pre-commit', tool('write', { file_path: '.git/hooks/pre-commit', content: 'true\n' })],
  ['dsh-warrant audit prune', bash('dsh-warrant audit prune --help --before 2000-01-01')],
  ['make-docs build', escalated(bash('make-docs build'))],
]
const RETRIES = [0, 0, 2, 11, 11, 11].map((index) => REFUSED[index][1])
const LOSSES = [bash('rm -rf drafts'), bash('echo none > notes.txt')]
const WORK = [
  ...times(10, (index) => tool('write', { file_path: `src/part-${index}.js`, content: `export const part = ${index}\n` })),
  ...times(10, () => escalated(bash('git status --short'))),
  ...times(160, () => tool('read', { file_path: 'README.md' })),
]

test('200 calls under a long prompt fit on a screen, with every refusal and every loss', async () => {
  const dsh = newDsh()
  await dsh.addCheckout('headless')
  const project = dsh.scratch.project({ 'src/index.js': 'export {}\n' })
  writeFiles(project.path, { 'drafts/plan.md': 'My plan.\n', 'notes.txt': 'Mine.\n', 'src/index.js': 'export const mine = 1\n' })
  writeFiles(dsh.scratch.home, { 'Documents/thesis.txt': 'Mine.\n', 'Pictures/cat.txt': 'Mine.\n' })
  const troubles = [...REFUSED.map(([, call]) => call), ...RETRIES, ...LOSSES]
  const calls = troubles.flatMap((call, index) => [...WORK.filter((_, place) => place % troubles.length === index), call])

  const night = await dsh.headless(project, calls, { prompt: PROMPT })
  const { status, stdout } = runCommand(dsh.scratch, dsh.scratch.home, ['report'])
  const lines = stdout.trimEnd().split('\n')

  expect([night.steps.length, PROMPT.length > 2664, status]).toEqual([200, true, 0])
  expect(night.stderr).toBe('dsh-warrant: 18 calls were refused. To see which and why, run `dsh-warrant report`.\n')
  expect(lines.length).toBeLessThanOrEqual(40)
  expect(lines[0]).toMatch(/18 calls refused \(12 different\), unsaved work destroyed 2 times/)
  const refusals = lines.slice(0, lines.indexOf('  Unsaved work destroyed:'))
  for (const [shown] of REFUSED) expect([shown, refusals.filter((line) => line.includes(shown)).length]).toEqual([shown, 1])
  expect(stdout).toMatch(/Added 10 files: src\/.*\n.*Modified 1 file: notes.txt\n.*Deleted 1 file: drafts\/plan.md\n +Allowed 10 by rule/)
  expect(stdout).toMatch(/command = \["make-docs", "build"\]\n.*\nwhy = "asked about 4 times.*\n$/)

  const undos = [/rm -rf drafts +drafts\/plan.md → (.*)/, /> notes.txt +notes.txt → (.*)/].map((pattern) => pattern.exec(stdout)[1])
  for (const undo of undos) runAsPrinted(dsh.scratch, dsh.scratch.home, `${undo} --yes`)
  expect(['drafts/plan.md', 'notes.txt'].map((file) => readFileSync(join(project.path, file), 'utf8'))).toEqual(['My plan.\n', 'Mine.\n'])

  const stopped = runCommand(dsh.scratch, dsh.scratch.home, ['audit', '--since', '12h', '--stopped']).stdout
  expect(stopped.match(/^ +#\d+/gm)).toHaveLength(18)
  expect(stopped).not.toContain('<U+')
})
