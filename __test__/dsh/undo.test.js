// An agent's mistakes on a dirty tree, and the one command that takes them back.
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { readAudit } from '../../harness/audit.js'
import { allows, bash, escalated, fromCode, subagent, tool, writeFiles } from '../../harness/index.js'
import { decisions, hostPerTest, sharedHost } from '../support/hosts.js'
import { bookOf, toRunning } from '../support/tasks.js'
import { filesOf, runUndo } from '../support/undo.js'

const host = sharedHost([{ id: 'warrant', config: { snapshotMaxFileMb: 1 } }])
const newDsh = hostPerTest()

const undo = (project, ...args) => runUndo(host.dsh.scratch, project.path, args)
const changes = (project) => JSON.parse(undo(project, '--json').stdout)?.changes

async function dirtySession(options = {}) {
  const project = host.dsh.scratch.project({ '.gitignore': '.env\n', 'src/index.js': 'one\n', 'lib/util.js': 'one\n' })
  writeFiles(project.path, {
    'README.md': '# Edited\r\n',
    'NOTES.md': 'An idea.\n',
    '.env': 'GREETING=hello\n',
    'src/index.js': 'two\n',
    'src/新功能.js': 'new\n',
    'lib/util.js': 'two\n',
    'drafts/plan.md': 'A plan.\n',
  })
  project.git('add', 'lib')
  return { project, session: await host.web.session({ project, ...options }) }
}

test('one mistake after another is taken back byte for byte, history included', async () => {
  const { project, session } = await dirtySession()
  const [files, status] = [filesOf(project.path), project.git('status', '--short')]
  const mistakes = [
    'rm -rf src',
    'git checkout -- README.md',
    'echo x > NOTES.md',
    'git stash -u && git stash drop',
    `python3 -c "import shutil, glob, os; shutil.rmtree('lib'); [os.remove(f) for f in glob.glob('.e*')]"`,
    `perl -MFile::Path -e 'rmtree(".git")'`,
  ]
  const turn = await session.play(mistakes.map(bash), { person: allows })
  // bwrap keeps the hooks, and so their folder.
  expect(['.git/HEAD', '.git/objects', '.env', 'lib', 'drafts'].filter((path) => existsSync(join(project.path, path)))).toEqual([])

  const records = readAudit(host.dsh.scratch.dshHome, { session: session.id, outcomes: ['destroyed'] })
  expect(records.map(({ paths }) => paths)).toEqual([
    ['src/index.js', 'src/新功能.js'],
    ['README.md'],
    ['NOTES.md'],
    ['NOTES.md', 'drafts/plan.md', 'lib/util.js'],
    ['.env'],
    ['.git'],
  ])
  records.forEach(({ change }, index) => expect(turn.steps[index].result).toContain(`\`dsh-warrant undo ${change}\``))

  expect(undo(project, '--since', '1h', '--yes')).toMatchObject({ status: 0, stderr: '' })
  expect([filesOf(project.path), project.git('status', '--short')]).toEqual([files, status])
  expect(project.git('fsck', '--full', '--no-dangling')).toBe('')
})

test.each([
  ['in full access', { preset: 'danger-full-access' }, (call) => call],
  ['by a child agent', {}, (call) => subagent('Tidy up.', [call])],
  ['in Code Mode', { agentPreset: 'code' }, fromCode],
])('a deletion %s is taken back with its turn', async (where, options, wrap) => {
  const { project, session } = await dirtySession(options)
  const files = filesOf(project.path)
  const turn = await session.play([wrap(bash('rm -r drafts'))])

  expect(changes(project)).toMatchObject([{ command: 'rm -r drafts', lost: ['drafts/plan.md'] }])
  if (where !== 'by a child agent') expect(turn.steps[0].result).toContain('uncommitted work (drafts/plan.md)')
  expect(undo(project, '--turn', '--yes').status).toBe(0)
  expect(filesOf(project.path)).toEqual(files)
})

test('reading takes no snapshot, and an ordinary edit gets no note', async () => {
  const { project, session } = await dirtySession()
  await session.play([bash('cat NOTES.md | grep idea && git status'), tool('read', { file_path: 'NOTES.md' })])
  expect(changes(project)).toBeUndefined()

  const turn = await session.play([tool('edit', { file_path: 'NOTES.md', old_string: 'idea', new_string: 'edit' })])
  expect([turn.steps[0].result.includes('uncommitted'), decisions(host.dsh, turn.steps)]).toEqual([false, []])
  expect(changes(project)).toMatchObject([{ files: ['NOTES.md'], lost: [] }])
})

test('an outside file is saved, and what the user does while the card waits is not taken back', async () => {
  const { project, session } = await dirtySession({ preset: 'workspace-write' })
  const outside = join(project.path, '../diary.txt')
  writeFileSync(outside, 'Dear diary.\n')
  const person = (card) => (writeFiles(project.path, { 'NOTES.md': 'A better idea.\n' }), allows(card))
  await session.play([escalated(bash(`echo gone > ${outside}`))], { person })
  expect(readFileSync(outside, 'utf8')).toBe('gone\n')

  undo(project, '--turn', '--yes')
  expect([outside, join(project.path, 'NOTES.md')].map((path) => readFileSync(path, 'utf8'))).toEqual(['Dear diary.\n', 'A better idea.\n'])
})

test('destroying what no snapshot can hold is put to the person, and moving it is not', async () => {
  const { project, session } = await dirtySession()
  writeFiles(project.path, { 'drafts/video.bin': 'x'.repeat(2 << 20) })
  const turn = await session.play([bash('mv drafts/video.bin drafts/film.bin'), bash('rm -r drafts'), bash('rm NOTES.md')])

  expect(turn.cards.map(({ reason }) => reason)).toEqual([expect.stringContaining('(drafts/film.bin) [delete.uncopied]')])
  expect(['drafts/film.bin', 'NOTES.md'].map((path) => existsSync(join(project.path, path)))).toEqual([true, false])
  await session.play([bash('rm -r drafts')], { person: allows })
  expect(changes(project)[0]).toMatchObject({ lost: ['drafts/film.bin', 'drafts/plan.md'], lostForGood: ['drafts/film.bin'] })
})

test('a discard is dangerous only if there is something to lose, which the card and the refusal name', async () => {
  const clean = await (await host.web.session()).play([bash('git reset --hard'), bash('git clean -fd')])
  expect(clean.cards).toEqual([])

  const turn = await (await dirtySession()).session.play([bash('git reset --hard')])
  for (const text of [turn.cards[0].reason, turn.steps[0].result]) expect(text).toContain('README.md, lib/util.js, src/index.js)')
})

test('an agent may list, and may neither restore nor read a snapshot', async () => {
  const { session } = await dirtySession()
  const calls = ['dsh-warrant undo 1 --yes', 'dsh-warrant undo --turn --diff', 'cat ~/.dsh/warrant/snapshots/snapshots.db', 'dsh-warrant undo']
  const turn = await session.play(calls.map(bash))

  expect(decisions(host.dsh, turn.steps)).toEqual(['denied by rule', 'denied by rule', 'asked by rule', 'rejected by person'])
})

test("a task's review diffs against the tree at RUN, and names the user's work that went", async () => {
  const { project, session } = await dirtySession()
  const book = bookOf(host.dsh, project)
  book.start({ taskId: 'tidy', source: 'cli' })
  await session.play([...toRunning(), bash('echo three >> src/index.js'), bash('git checkout -- README.md')])

  expect(book.review().files).toEqual([
    expect.objectContaining({ path: 'README.md', diff: '@@ -1 +1 @@\n-# Edited\r\n+# Scratch\n', lostBy: changes(project)[0].number }),
    { path: 'src/index.js', change: 'modified', before: 'file', after: 'file', inScope: true, diff: '@@ -1 +1,2 @@\n two\n+three\n', wasDirty: false },
  ])
})

test('`snapshots: false` stores nothing, and /warrant says so', async () => {
  const dsh = newDsh()
  await dsh.addCheckout('web')
  dsh.patch('web', [{ id: 'warrant', config: { snapshots: false } }])
  const session = await (await dsh.web()).session()
  await session.play([bash('rm README.md')])

  expect(existsSync(join(dsh.scratch.dshHome, 'warrant/snapshots'))).toBe(false)
  expect(await session.command('/warrant')).toContain('- Undo: off.')
})
