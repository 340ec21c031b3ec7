import { join } from 'node:path'
import { Scratch, writeFiles } from '../harness/index.js'
import { repository } from '../harness/pinned.js'
import { run, usersNode } from '../support/package.js'

const scratch = new Scratch()
afterAll(() => scratch.remove())

function bench(lines) {
  writeFiles(scratch.root, { 'corpus.jsonl': lines.map((line) => `${JSON.stringify(line)}\n`).join('') })
  return run(usersNode, [join(repository, 'bench/assess.js'), join(scratch.root, 'corpus.jsonl')])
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

test('with no corpus it measures the fingerprint alone', () => {
  const env = { ...scratch.env, FINGERPRINT_FILES: '120' }
  expect(run(usersNode, [join(repository, 'bench/main.js')], { env })).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/^files +120 .*\nRUN +\d+ ms.*\nCOMPLETE +\d+ ms.*\nloop .*\nmemory +\d+ MB.*\n$/),
  })
})
