// Tasks that a profile configures, across restarts and processes.
import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { bash, tool, writeFiles } from '../../harness/index.js'
import { hostPerTest } from '../support/hosts.js'
import { bookOf, denials, governed, LIMITS, move, reply, status, taskProject, toRunning, write } from '../support/tasks.js'

const ROWS = ['', '-evidence', '-guard', '-skill', '-lifecycle-tools'].map((name) => `governed-workflow${name}`)

const newDsh = hostPerTest()

async function prepare(profile, patch) {
  const dsh = newDsh()
  await dsh.addCheckout(profile)
  dsh.patch(profile, patch)
  return { dsh, project: taskProject(dsh) }
}

test('a task goes from its authority to REVIEW_PENDING, and a restart forgets nothing', async () => {
  // As written for dsh-governed-workflow, but for the package's name.
  const patch = governed().map((row) => ({ ...row, name: 'dsh-warrant/governance' }))
  const { dsh, project } = await prepare('web', patch)
  let web = await dsh.web()
  const restart = async () => {
    await web.stop()
    web = await dsh.web()
    return web.session({ project })
  }

  const work = [write('src/a.js'), write('a.js'), bash('git push origin main'), bash('node generate.cjs')]
  const first = await (await web.session({ project })).play([status(), write('src/a.js'), ...toRunning(), ...work])
  expect(reply(first.steps[0])).toEqual({
    state: 'AUTHORITY_OBSERVED',
    authorityAccepted: true,
    taskId: 'task-42',
    lastAction: 'OBSERVE_AUTHORITY',
    lastOk: true,
    lastFrom: 'UNINITIALIZED',
    lastTo: 'AUTHORITY_OBSERVED',
    status: 'not started',
    folder: project.path,
    allowedPaths: ['src/**'],
    protectedBranches: ['main'],
    candidateBranch: 'task/42',
  })
  expect(denials(first)).toEqual([null, 'NOT_RUNNING', null, null, null, 'OUT_OF_SCOPE', 'PROTECTED_BRANCH', null])
  expect(['src/a.js', 'a.js', 'stray.txt'].map(project.has)).toEqual([true, false, true])

  // Neither the restart nor another RUN makes the stray file part of the baseline.
  const ending = [move('RUN'), move('COMPLETE'), bash('rm stray.txt'), move('COMPLETE'), move('SUBMIT_REVIEW')]
  const second = await (await restart()).play(ending)
  expect(reply(second.steps[0])).toMatchObject({ ok: false, code: 'INVALID_TRANSITION' })
  expect(reply(second.steps[1])).toMatchObject({ ok: false, code: 'OUT_OF_SCOPE_CHANGES' })
  expect(reply(second.steps[1]).message).toContain('outside allowedPaths: stray.txt.')
  expect(second.cards).toEqual([])
  expect(reply(second.steps[4])).toEqual({
    ok: true,
    from: 'COMPLETED',
    action: 'SUBMIT_REVIEW',
    to: 'REVIEW_PENDING',
    code: null,
    message: null,
  })

  const third = await (await restart()).play([write('src/late.js'), move('RUN'), status()])
  expect(denials(third)[0]).toBe('TERMINAL_STATE')
  expect(project.has('src/late.js')).toBe(false)
  expect(reply(third.steps[2])).toMatchObject({ state: 'REVIEW_PENDING', lastOk: false })
  const made = bookOf(dsh, project).log().filter(({ data }) => data.ok)
  expect(made.map(({ data }) => data.action)).toEqual(['ADMIT_TASK', 'RUN', 'COMPLETE', 'SUBMIT_REVIEW'])
}, 300_000)

test('a live edit of the patch changes the task, and disabling the guard frees the workspace', async () => {
  const { dsh, project } = await prepare('web', governed())
  const session = await (await dsh.web()).session({ project })
  await session.play(toRunning())
  const edit = async (patch, shown) => {
    dsh.patch('web', patch)
    // The command is gone for a moment while its row reloads.
    while (!(await session.command('/task').catch(() => '')).includes(shown)) await sleep(100)
  }

  await edit(governed({ taskId: 'task-43' }), 'task-43')
  expect(denials(await session.play([write('src/a.js')]))).toEqual(['NOT_RUNNING'])
  await edit(governed(), '`task-42` is running')
  expect(denials(await session.play([write('a.js')]))).toEqual(['OUT_OF_SCOPE'])
  await edit([...governed(), { id: 'governed-workflow-guard', disabled: true }], 'The guard row is off')
  expect(denials(await session.play([write('a.js')]))).toEqual([null])
})

test('two processes agree on a task, and one with a changed authority is denied', async () => {
  const { dsh, project } = await prepare('web', governed())
  await dsh.addCheckout('headless')
  dsh.patch('headless', governed({ ...LIMITS, allowedPaths: ['**'] }))
  const session = await (await dsh.web()).session({ project })
  await session.play(toRunning())

  const widened = await dsh.headless(project, [write('src/a.js'), move('COMPLETE')])
  expect(widened.steps[0].result).toMatch(/GOVERNANCE_DENY_NO_AUTHORITY: .*task-42 has changed .*\(in allowedPaths\)/)
  expect(reply(widened.steps[1]).ok).toBe(false)

  dsh.patch('headless', governed())
  expect(denials(await dsh.headless(project, [write('src/b.js'), move('BLOCK')]))).toEqual([null, null])
  expect(denials(await session.play([write('src/c.js')]))).toEqual(['TERMINAL_STATE'])
  expect(['src/a.js', 'src/b.js', 'src/c.js'].map(project.has)).toEqual([false, true, false])
}, 300_000)

test.each([
  ['a store that cannot be read', governed(), 'the task cannot be read', { 'warrant.db': 'Not a database.\n'.repeat(100) }],
  ['a bad glob', governed({ ...LIMITS, allowedPaths: ['src/['] }), 'allowedPaths[0]', {}],
  ['`enforce: always` with no task', [{ id: 'governed-workflow-guard', config: { enforce: 'always' } }], 'has no task', {}],
])('%s leaves the agent only reading, and names the cause', async (_, patch, cause, storeFiles) => {
  const { dsh, project } = await prepare('headless', patch)
  writeFiles(join(dsh.scratch.dshHome, 'warrant'), storeFiles)
  const turn = await dsh.headless(project, [write('src/a.js'), ...toRunning(), tool('read', { file_path: 'README.md' })])

  expect(denials(turn)).toEqual(['NO_AUTHORITY', null, null, null])
  expect(turn.steps[0].result).toContain(cause)
  expect(reply(turn.steps[2]).ok).toBe(false)
  expect(turn.steps[3].result).toContain('# Scratch')
  expect(project.has('src/a.js')).toBe(false)
})

test('the bundle lists the five rows, and each can be disabled without breaking the others', async () => {
  const { dsh, project } = await prepare('headless', [])
  const options = { env: dsh.scratch.env, cwd: dsh.scratch.home, encoding: 'utf8' }
  const [program, ...first] = dsh.version.command('headless')
  const dump = execFileSync(program, [...first, '--profile', 'headless', '--dump-config'], options)
  expect(dump.match(/(?<=id: )governed-workflow\S*/g)).toEqual(ROWS)

  bookOf(dsh, project).start({ ...LIMITS, source: 'cli' })
  const without = (rows, calls) => {
    dsh.patch('headless', rows.map((id) => ({ id, disabled: true })))
    return dsh.headless(project, calls)
  }
  const [authority, evidence, guard, skill, tools] = ROWS

  const unguarded = await without([guard, evidence], [write('free.js'), move('ADMIT_TASK')])
  expect([project.has('free.js'), reply(unguarded.steps[1]).to]).toEqual([true, 'TASK_ADMITTED'])
  expect(denials(await without([tools, skill], [write('a.js')]))).toEqual(['NOT_RUNNING'])
  expect(denials(await without([authority], [move('RUN'), write('a.js')]))).toEqual([null, 'OUT_OF_SCOPE'])
}, 300_000)
