import { join } from 'node:path'
import { Scratch, writeFiles } from '../../harness/index.js'
import { repository } from '../../harness/pinned.js'
import { run, usersNode } from '../support/package.js'

const scratch = new Scratch()
afterAll(() => scratch.remove())

function bench(lines, part = 'assess') {
  writeFiles(scratch.root, { 'corpus.jsonl': lines.map((line) => `${JSON.stringify(line)}\n`).join('') })
  return run(usersNode, [join(repository, `bench/${part}.js`), join(scratch.root, 'corpus.jsonl')])
}

test('the benchmark prints the shares and the times', () => {
  const { stdout } = bench(['ls', 'git status', 'frobnicate', 'git push --force'].map((command) => ({ command })))

  expect(stdout).toMatch(/routine +50\.0%.*\nunknown +25\.0%.*\ndangerous +25\.0%.*\nmedian +\d+ µs\np99 +\d+ µs/)
})

test('a corpus line with no command is an error, not a sample', () => {
  expect(bench([{ command: 'ls' }, { cmd: 'ls' }])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('line 2'),
  })
})

test('a shell that is not read is an error', () => {
  expect(bench([{ shell: 'fish', command: 'ls' }])).toMatchObject({ status: 1, stderr: expect.stringContaining('shell') })
})

test('the peer is timed on the same commands', () => {
  const { stdout } = bench([{ command: 'git status' }, { command: 'ls /home/dev/project' }], 'peer')

  expect(stdout).toMatch(/^median +\d+ µs beside cc-safety-net's \d+: \d+ times faster\np99 /)
})

test('with no corpus it measures the parts that need none', () => {
  const sizes = { FINGERPRINT_FILES: '120', IGNORED_FILES: '120', DECISION_SESSIONS: '5', AUDIT_RECORDS: '600', REPLAY_MB: '1' }
  const env = { ...scratch.env, ...sizes, SNAPSHOT_FILES: '200', SNAPSHOT_CALLS: '5', BOUNDS_ROUNDS: '3' }
  const { status, stdout } = run(usersNode, [join(repository, 'bench/main.js')], { env })

  expect(status).toBe(0)
  expect(stdout).toMatch(/start-up +[\d.]+ ms/)
  expect(stdout).toMatch(/decision +\d+ µs.*\nresident .* of 500 calls\nin a task +\d+ µs/)
  expect(stdout).toMatch(/records +620\nsession +\d+ ms for 31 records\n(.*\n){2}no match +\d+ ms for 0 records/)
  expect(stdout).toMatch(/report +\d+ ms for a day of [1-9]\d* records/)
  expect(stdout).toMatch(/200 calls in 1 sessions\nreplay +[\d.]+ s, in \d+ MB/)
  expect(stdout).toMatch(/files +120 .*\nRUN +\d+ ms.*\nCOMPLETE +\d+ ms.*\nloop .*\nmemory +\d+ MB/)
  expect(stdout).toMatch(/first +\d+ ms .*\nlater +\d+ ms .*\nloop .*\ngrowth +[\d.]+ MB for 5 calls/)
  expect(stdout).toMatch(/bounding +-?[\d.]+ ms.*\n(.*\n)?masking +[\d.]+ ms for 1.0 MB with 1000 of 1000 values/)
  expect(stdout).toMatch(/ignored +[\d.]+ ms at the median for five targets among 120 files/)
  expect(stdout).toMatch(/check +\d+ µs median/)
})
