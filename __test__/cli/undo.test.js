import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { readAudit } from '../../harness/audit.js'
import { snapshottingAgent } from '../../harness/engine.js'
import { Scratch, writeFiles } from '../../harness/index.js'
import { repository } from '../../harness/pinned.js'
import { run, usersNode } from '../support/package.js'
import { filesOf, runUndo } from '../support/undo.js'

const scratch = new Scratch()
afterAll(() => scratch.remove())

let path, call, before, number
const undo = (...args) => runUndo(scratch, path, args)
const fails = (status, cause) => ({ status, stderr: expect.stringContaining(cause) })

beforeEach(async () => {
  path = scratch.project({ 'src/a.js': 'one\n' }).path
  writeFiles(path, { 'src/a.js': 'two\n', 'notes.txt': 'mine\n' })
  before = filesOf(path)
  call = snapshottingAgent(scratch.home, path)
  await call('API_TOKEN=hunter2hunter2 tidy \x1b[2J', () => {
    rmSync(join(path, 'notes.txt'))
    writeFiles(path, { 'src/a.js': 'three\n', 'made.txt': '' })
  })
  number = String(JSON.parse(undo('--json').stdout).changes[0].number)
})

test('the list has the time, the command, the files and what was unsaved, from any folder of the workspace', () => {
  const { stdout } = runUndo(scratch, join(path, 'src'), [])

  expect(stdout).toMatch(
    /\d+ {2}\d{4}-\d\d-\d\d [\d:]{8} {2}API_TOKEN=\*\*\* tidy <U\+001B>\[2J\n +changed made.txt, notes.txt, src\/a.js\n +UNSAVED WORK WENT: notes.txt, src\/a.js\n/,
  )
  expect(runUndo(scratch, scratch.root, [])).toMatchObject({ status: 0, stdout: expect.stringContaining('no snapshots') })
})

test('nothing changes with --diff, --json, no terminal, or a request that cannot be met', () => {
  const damaged = filesOf(path)

  expect(undo(number, '--diff').stdout).toContain('--- a/src/a.js\n+++ b/src/a.js\n@@ -1 +1 @@\n-three\n+two\n')
  expect(JSON.parse(undo('--turn', '--json').stdout).files).toEqual([
    { action: 'remove', path: 'made.txt' },
    { action: 'restore', path: 'notes.txt' },
    { action: 'revert', path: 'src/a.js' },
  ])
  expect(undo(number)).toMatchObject(fails(1, 'add --yes'))
  expect(undo('9999', '--yes')).toMatchObject(fails(1, 'no change 9999'))
  expect(undo('--yes')).toMatchObject(fails(2, "expected a change's number"))
  expect(undo('src', '--yes')).toMatchObject(fails(2, "but got 'src'"))
  expect(undo(number, '--json', '--yes')).toMatchObject(fails(2, 'change nothing'))
  expect(runUndo(scratch, path, [number, '--yes'], { DSH_SESSION_ID: 's' })).toMatchObject(fails(1, "an agent's shell"))
  expect(runUndo(scratch, path, [], { DSH_SESSION_ID: 's' }).stdout).toContain('made.txt')
  expect(filesOf(path)).toEqual(damaged)
})

test('an undo is recorded, and can be undone', () => {
  const damaged = filesOf(path)
  const [, again] = /undo (\d+)`\.\n$/.exec(undo(`#${number}`, '--yes').stdout)
  expect(filesOf(path)).toEqual(before)
  expect(readAudit(scratch.dshHome).at(-1)).toMatchObject({ outcome: 'undone', decidedBy: 'person', change: Number(again) })

  undo(again, '--yes')
  expect(filesOf(path)).toEqual(damaged)
})

test('paths narrow it, and a file that the user has changed is named and left until --force', () => {
  writeFiles(path, { 'src/a.js': 'four\n' })

  expect(undo(number, 'src', 'notes.txt', '--yes')).toMatchObject({ status: 1, stdout: expect.stringContaining('src/a.js: someone else') })
  expect(Object.keys(filesOf(path))).toEqual(expect.arrayContaining(['made.txt', 'notes.txt']))
  expect(undo('--since', '1h', '--force', '--yes').status).toBe(0)
  expect(filesOf(path)).toEqual(before)
})

test('it works from a shell whose folder has been deleted', () => {
  const script = 'cd "$1" && rm -r "$1" && "$2" "$3" undo --json'
  const args = ['-c', script, 'sh', path, usersNode, join(repository, 'npm/cli/bin.js')]
  const [deletion] = JSON.parse(run('sh', args, { env: scratch.env }).stdout).changes
  expect(deletion).toMatchObject({ origin: 'between-calls', lost: expect.arrayContaining(['.git']) })

  for (const change of [deletion.number, number]) runUndo(scratch, scratch.home, [String(change), '--workspace', path, '--yes'])
  expect(filesOf(path)).toEqual(before)
})
