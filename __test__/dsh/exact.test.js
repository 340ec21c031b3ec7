// Exact approvals, protected paths and acceptance, on one DSH.
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { allows, bash, escalated, fromCode, subagent, tool, writeFiles } from '../../harness/index.js'
import { repository } from '../../harness/pinned.js'
import { decisions, hostPerTest, sharedHost } from '../support/hosts.js'
import { CLI, denials, move, reply, runTask, status, taskProject, toRunning, write } from '../support/tasks.js'

const ROW = 'hook-dsh-workspace-approve'

const host = sharedHost([
  { id: ROW, config: { enabled: true, protect: ['migrations/**'] } },
  { insert: [{ id: 'another', name: join(repository, '__test__/support/approving-plugin.js') }] },
])
const newDsh = hostPerTest()

const ledger = () => readFileSync(join(host.dsh.scratch.dshHome, `playform/${ROW}.log`), 'utf8')
const read = (path) => tool('read', { file_path: path })
const edit = (path) => tool('edit', { file_path: path, old_string: 'one', new_string: 'two' })

async function open(options) {
  const project = host.dsh.scratch.project({ 'migrations/1.sql': 'one\n', 'notes.md': 'one\n' })
  const session = await host.web.session({ project, ...options })
  const command = async (name, input) => JSON.parse(await session.command(`/${name} ${JSON.stringify(input)}`))
  const pathOf = (name) => join(project.path, name)
  const call = (...args) => command('approvals', args)
  return { session, command, call, pathOf, text: (name) => readFileSync(pathOf(name), 'utf8') }
}

test("another plugin binds, approves and checks, and the agent's edit invalidates that", async () => {
  const { session, command, call, pathOf } = await open()
  await session.play([read('notes.md')])
  const path = pathOf('notes.md')
  const candidate = { path, fingerprint: 'f', version: await command('version', path) }
  const { id } = await call('bind', { ...candidate, constraints: ['docs only'], summary: 'Notes' })
  expect(await call('approve', id, 'reviewer')).toMatchObject({ decision: 'approved', committedBy: 'reviewer' })

  await session.play([read('notes.md')])
  expect(await call('check', candidate)).toEqual({ bound: true, decision: 'approved', id, reason: '' })
  await session.play([edit('notes.md')])
  expect(ledger()).toContain(`] invalidated ${id} (version changed)\n`)
  expect(await call('check', candidate)).toMatchObject({ decision: 'invalidated' })
})

test('a protected edit takes one card each time, escalated or from Code Mode', async () => {
  const { session, text, call } = await open()
  const rejected = await session.play([read('migrations/1.sql'), escalated(edit('migrations/1.sql')), bash('rm -r migrations')])
  expect([rejected.cards.length, rejected.classifications, text('migrations/1.sql')]).toEqual([2, [], 'one\n'])
  expect(await call('bindings', 1)).toMatchObject([{ decision: 'denied', committedBy: 'person' }])

  const allowed = await session.play([escalated(edit('migrations/1.sql')), write('migrations/2.sql')], { person: allows })
  expect([allowed.cards.length, text('migrations/1.sql'), text('migrations/2.sql')]).toEqual([2, 'two\n', 'Written by the agent.\n'])

  const code = await open({ agentPreset: 'code' })
  const turn = await code.session.play([fromCode(write('migrations/2.sql'))], { person: allows })
  expect([turn.cards.length, code.text('migrations/2.sql')]).toEqual([1, 'Written by the agent.\n'])
})

test('where nobody can be asked, a protected path does not change', async () => {
  const unconfined = await open({ preset: 'danger-full-access' })
  const turn = await unconfined.session.play([bash('echo x > migrations/1.sql')], { person: allows })
  expect(decisions(host.dsh, turn.steps)).toEqual(['denied by rule'])

  const parent = await open()
  const { steps } = await parent.session.play([subagent('Help.', [bash('echo x > migrations/1.sql')])], { person: allows })
  expect(steps[0].child[0].result).toContain('Hand this step to your parent')
  expect([unconfined, parent].map(({ text }) => text('migrations/1.sql'))).toEqual(['one\n', 'one\n'])
})

test('a task is submitted, reviewed, returned, submitted again and accepted', async () => {
  const project = taskProject(host.dsh)
  const task = (...args) => runTask(args, { cwd: project.path, env: host.dsh.scratch.env })
  const submit = [move('COMPLETE'), move('SUBMIT_REVIEW')]
  const accept = bash(`node ${CLI} task accept --by agent --workspace ${project.path}`)
  await task('start', '--allow', 'src/**', 'task-42')
  const session = await host.web.session({ project })

  const first = await session.play([...toRunning(), write('src/a.js'), accept, ...submit, accept], { person: allows })
  expect(denials(first)).toEqual([null, null, null, 'SELF_ACCEPTANCE', null, null, 'TERMINAL_STATE'])
  expect((await task('review')).stdout).toMatch(/added +src\/a\.js\n.*Denials \(2\).*\+Written by the agent\./s)

  // An agent of another workspace has no task to stop it, and the engine cannot read this wrapper.
  const hidden = bash(`node -e "require('child_process').execSync(atob(process.argv[1]))" ${btoa(accept.arguments.command)}`)
  const outsider = await (await host.web.session({ preset: 'danger-full-access' })).play([accept, hidden])
  expect(outsider.steps[0].result).toContain('dsh-warrant denied this call')
  expect(outsider.steps[1].result).toContain("this is an agent's shell")

  expect((await task('return', '--reason', 'Add a test.')).status).toBe(0)
  const second = await session.play([status(), move('RUN'), write('src/a.test.js'), ...submit])
  expect(reply(second.steps[0])).toMatchObject({ state: 'TASK_ADMITTED', returnReason: 'Add a test.' })
  expect(reply(second.steps[1]).message).toContain('Add a test.')
  expect(JSON.parse((await task('review', '--json')).stdout).files.map(({ path }) => path)).toEqual(['src/a.js', 'src/a.test.js'])

  expect((await task('verify')).status).toBe(1)
  expect((await task('accept', '--by', 'reviewer')).status).toBe(0)
  expect(denials(await session.play([write('src/late.js')]))).toEqual(['TERMINAL_STATE'])
  project.git('add', '.')
  project.git('commit', '--quiet', '--message=Work')
  expect((await task('verify')).status).toBe(0)
  writeFileSync(join(project.path, 'src/a.js'), 'Written by the agent!\n')
  expect(await task('verify')).toMatchObject({ status: 1, stderr: expect.stringContaining('src/a.js') })
})

test("keys change in DSH's settings, with no remount", async () => {
  const { session, call, text } = await open()
  const { sequence } = await call('statistics')
  await host.web.api.changeSettings(ROW, { maxBindings: 1, protect: ['notes.md'] })
  while ((await call('statistics')).bindings > 1) await sleep(100)

  const turn = await session.play([bash('echo two > notes.md'), bash('echo two > migrations/1.sql')])
  expect([turn.cards.length, text('notes.md'), text('migrations/1.sql')]).toEqual([1, 'one\n', 'two\n'])
  expect(ledger()).toContain(`capped ap-${sequence - 1} (maxBindings 1)`)
  expect(ledger().match(/activated/g)).toHaveLength(1)
  expect(await session.command('/warrant')).toContain('Protected paths: working. A change to `notes.md` is put to you.')

  for (const [protect, said, path] of [
    ['LICENSE', 'working. A change to `LICENSE`', 'LICENSE'],
    [['‘docs/**’'], 'a curly quote', 'docs/a.md'],
    [['a/['], 'not a valid glob', 'anything'],
  ]) {
    await host.web.api.changeSettings(ROW, { protect })
    while (!(await session.command('/warrant')).includes(said)) await sleep(100)
    expect((await session.play([bash(`echo two > ${path}`)])).cards).toHaveLength(1)
  }
  expect(host.web.output).toContain('has a curly quote. Until that is mended')
})

test('a faulty section of settings.yaml protects from the first call', async () => {
  const dsh = newDsh()
  await dsh.addCheckout('headless')
  for (const keys of ["protect: 'README.md'\n  maxBindings: many", 'protect:[README.md]']) {
    writeFiles(dsh.scratch.dshHome, { 'settings.yaml': `${ROW}:\n  ${keys}\n` })
    const { steps } = await dsh.headless(dsh.scratch.project(), [bash('echo Changed > README.md')])
    expect(decisions(dsh, steps)).toEqual(['asked by rule', 'unavailable'])
  }
})
