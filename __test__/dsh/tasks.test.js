// Tasks that a person starts, on one DSH with no patch.
import { existsSync, readFileSync, symlinkSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { readAudit } from '../../harness/audit.js'
import { allows, bash, escalated, fromCode, subagent, tool, waits, writeFiles, DSH_0_1 } from '../../harness/index.js'
import { pythonToolsFolder } from '../../harness/pinned.js'
import { Engine } from '../../npm/native/index.js'
import { decisions, sharedHost, testOn } from '../support/hosts.js'
import { bookOf, denials, LIMITS, move, reply, runTask, status, taskProject, toRunning, write } from '../support/tasks.js'

const host = sharedHost([], ({ PATH }) => ({ PATH: [join(pythonToolsFolder, 'bin'), PATH].join(delimiter), PYTHONPATH: pythonToolsFolder }))

const inBackground = (command) => tool('bash', { ...bash(command).arguments, run_in_background: true })

async function tasked(options = {}) {
  const project = taskProject(host.dsh)
  const book = bookOf(host.dsh, project)
  book.start({ ...LIMITS, source: 'cli' })
  return { project, book, session: await host.web.session({ project, ...options }) }
}

test('a task holds its workspace from its start to its closing, and no other', async () => {
  const { project, book, session } = await tasked()
  const other = await host.web.session({ project: taskProject(host.dsh) })

  expect(denials(await session.play([write('notes.txt')]))).toEqual(['NOT_RUNNING'])
  const free = await other.play([write('notes.txt'), status(), move('ADMIT_TASK')])
  expect([project.has('notes.txt'), other.project.has('notes.txt')]).toEqual([false, true])
  expect(reply(free.steps[1])).toMatchObject({ state: 'UNINITIALIZED', authorityAccepted: false, taskId: null })
  expect(reply(free.steps[2])).toMatchObject({ ok: false, to: null, code: 'INVALID_TRANSITION' })
  expect(await other.command('/task')).toContain('This workspace has no task')

  book.close()
  await session.play([write('notes.txt')])
  expect(project.has('notes.txt')).toBe(true)
})

test('before RUNNING only harmless tools run, and governance is on record for the rest', async () => {
  const { project, session } = await tasked()
  const harmless = [tool('read', { file_path: 'README.md' }), tool('glob', { pattern: '*.md' })]
  const others = [write('src/a.js'), bash('touch src/a.js'), subagent('Help.', []), tool('mcp__notes__save', {})]
  const turn = await session.play([...harmless, ...others])
  const skill = await session.play([tool('skill', { name: 'governed-builder' })])

  expect(denials(turn)).toEqual([null, null, ...others.map(() => 'NOT_RUNNING')])
  expect(turn.steps[0].result).toContain('# Scratch')
  expect(turn.steps[2].result).toContain(
    'GOVERNANCE_DENY_NOT_RUNNING: write was denied: it may only run while the task is RUNNING, and the task is ' +
      'AUTHORITY_OBSERVED. Instead, call governance_transition with ADMIT_TASK, then with RUN.',
  )
  expect(project.has('src/a.js')).toBe(false)
  expect(decisions(host.dsh, turn.steps)).toEqual(others.map(() => 'denied by governance'))
  const record = readAudit(host.dsh.scratch.dshHome, { session: session.id }).at(-1)
  expect(record).toMatchObject({ cause: 'task', rules: expect.arrayContaining(['GOVERNANCE_DENY_NOT_RUNNING']) })
  expect(skill.steps[0].result).toContain('# Working under a governed task')
})

test.each(['sandboxed-auto', 'workspace-write', 'danger-full-access'])('RUNNING has its limits in %s', async (preset) => {
  const { project, session } = await tasked({ preset })
  symlinkSync('..', join(project.path, 'src/up'))
  const main = project.git('rev-parse', 'main')
  const expected = [
    [write('src/a.js'), null],
    [write('dist/a.js'), null],
    [bash('git add src/a.js && git commit -m Work && git push origin task/42'), null],
    [write('notes.txt'), 'OUT_OF_SCOPE'],
    [write('src/up/notes.txt'), 'OUT_OF_SCOPE'],
    [escalated(bash('echo x > src/../notes.txt')), 'OUT_OF_SCOPE'],
    [bash('git branch -f main HEAD'), 'PROTECTED_BRANCH'],
    [bash('git push origin HEAD:other'), 'WRONG_BRANCH'],
    [bash('false && gh pr merge 1'), 'SELF_ACCEPTANCE'],
    [bash('echo "unclosed'), 'UNPARSED'],
  ]
  await session.play(toRunning())
  const turn = await session.play(expected.map(([call]) => call), { person: allows })

  expect(denials(turn)).toEqual(expected.map(([, code]) => code))
  expect(turn.cards).toEqual([])
  expect(['src/a.js', 'dist/a.js', 'notes.txt'].map(project.has)).toEqual([true, true, false])
  expect(project.git('rev-parse', 'main')).toBe(main)
})

// Later versions do not offer that tool.
testOn(DSH_0_1)("the minimal preset's editor can view before RUNNING, and not write", async () => {
  const { project, session } = await tasked({ agentPreset: 'minimal' })
  const editor = (command, path) => tool('str_replace_editor', { command, path: join(project.path, path), file_text: 'x' })
  const early = [editor('view', 'README.md'), editor('create', 'src/early.js')]
  const turn = await session.play([...early, ...toRunning(), editor('create', 'src/a.js'), editor('create', 'a.js')])

  expect(denials(turn)).toEqual([null, 'NOT_RUNNING', null, null, null, 'OUT_OF_SCOPE'])
  expect(['src/early.js', 'src/a.js', 'a.js'].map(project.has)).toEqual([false, true, false])
})

test("a child agent is held to its parent's task", async () => {
  const { project, session } = await tasked()
  const child = subagent('Do the work.', [write('src/a.js'), write('a.js'), move('BLOCK'), write('src/late.js')])
  const turn = await session.play([...toRunning(), child])

  expect(denials({ steps: turn.steps[2].child })).toEqual([null, 'OUT_OF_SCOPE', null, 'TERMINAL_STATE'])
  expect(['src/a.js', 'a.js', 'src/late.js'].map(project.has)).toEqual([true, false, false])
})

test('Code Mode can move its task, and runs no other program outside RUNNING', async () => {
  const { project, session } = await tasked({ agentPreset: 'code' })
  const path = JSON.stringify(join(project.path, 'early.js'))
  const code = `return await tools.governance_status({}); (await import('node:fs')).writeFileSync(${path}, '')`
  const calls = [write('src/early.js'), ...toRunning(), write('src/a.js'), write('a.js')].map(fromCode)
  const turn = await session.play([tool('run_code', { description: 'Write early', code }), ...calls])

  expect(denials(turn)).toEqual(['NOT_RUNNING', 'NOT_RUNNING', null, null, null, 'OUT_OF_SCOPE'])
  expect(turn.steps[0].result).toContain('return await tools.governance_transition({"action": "ADMIT_TASK"})')
  expect(['early.js', 'src/early.js', 'src/a.js', 'a.js'].map(project.has)).toEqual([false, false, true, false])
})

test("undoing a change that may be the person's is their call, and BLOCK stays open", async () => {
  const { project, session } = await tasked({ preset: 'workspace-write' })
  await session.play([...toRunning(), inBackground('sleep 60')])
  writeFiles(project.path, { 'mine.txt': "The person's own notes.\n" })
  const undo = bash('rm mine.txt')
  const turn = await session.play([undo, move('COMPLETE'), undo, bash('rm mine.txt README.md'), move('BLOCK')])

  expect(denials(turn)).toEqual(['OUT_OF_SCOPE', null, null, 'OUT_OF_SCOPE', null])
  expect(reply(turn.steps[1]).message).toMatch(/mine\.txt.*asks them first.*BLOCK/)
  expect(turn.cards).toEqual([expect.objectContaining({ reason: expect.stringContaining('may be yours') })])
  expect(decisions(host.dsh, [turn.steps[2]])).toEqual(['asked by governance', 'rejected by person'])
  expect(project.has('mine.txt')).toBe(true)
  expect(reply(turn.steps[4])).toMatchObject({ ok: true, to: 'BLOCKED' })
})

test('COMPLETE names a protected branch that a script moved', async () => {
  const { project, session } = await tasked()
  const main = project.git('rev-parse', 'main')
  project.git('commit', '--quiet', '--allow-empty', '--message=Work')
  await session.play([...toRunning(), bash(`perl -e 'system "git", "branch", "--force", "main"'`)])
  const calls = [move('COMPLETE'), bash('git push origin main'), bash(`git branch -f main ${main}`), move('COMPLETE')]
  const turn = await session.play(calls, { person: allows })

  expect(reply(turn.steps[0]).message).toContain(`refs/heads/main (was at ${main})`)
  expect(denials(turn)).toEqual([null, 'PROTECTED_BRANCH', null, null])
  expect(turn.cards).toHaveLength(1)
  expect(reply(turn.steps[3])).toMatchObject({ ok: true, to: 'COMPLETED' })
})

test('no tool or slash command widens a task, even with the sandbox off', async () => {
  const { book, session } = await tasked({ preset: 'danger-full-access' })
  await session.play(toRunning())
  const before = book.status()
  const turn = await session.play([
    ...['OBSERVE_AUTHORITY', 'ACCEPT', 'RUN', 7, undefined].map(move),
    tool('governance_transition', { action: 'ADMIT_TASK', authority: { taskId: 'mine', source: 'cli' } }),
    bash('false && dsh-warrant task close'),
    bash("false && dsh-warrant task start --allow '**' mine"),
    bash('false && rm ~/.dsh/warrant/warrant.db'),
  ])
  const shown = await session.command('/task')

  expect(turn.steps.slice(0, 6).map((step) => reply(step).code)).toEqual(Array(6).fill('INVALID_TRANSITION'))
  expect(denials(turn).slice(6)).toEqual(['SELF_ACCEPTANCE', 'SELF_ACCEPTANCE', 'OUT_OF_SCOPE'])
  expect(shown).toMatch(/^Task `task-42` is running\.[^]*Allowed paths: `src\/\*\*`[^]*Next: wait for the agent/)
  expect(await session.command('/task close')).toBe(shown)
  expect(book.status()).toEqual({ ...before, lastResult: expect.anything() })
})

test('a task in a Python project on master goes from its start to its acceptance, with no card', async () => {
  const project = host.dsh.scratch.project({
    '.gitignore': '__pycache__/\n',
    'pyproject.toml': '[project]\nname = "shop"\nversion = "1"\n\n[tool.pytest.ini_options]\npythonpath = ["src"]\n',
    'src/prices.py': 'def double(price):\n    return price\n',
    'tests/test_prices.py': 'import prices\n\n\ndef test_double():\n    assert prices.double(2) == 4\n',
  })
  project.git('branch', '--move', 'master')
  project.git('push', '--quiet', '--set-upstream', 'origin', 'master')
  project.git('update-ref', '-d', 'refs/remotes/origin/main')
  // bwrap hides the scratch home, which lies in /tmp.
  project.git('config', 'user.name', 'Scratch')
  project.git('config', 'user.email', 'scratch@example.invalid')
  const task = (...args) => runTask(args, { cwd: join(project.path, 'tests'), env: host.dsh.scratch.env })
  const started = await task('start', '--allow', 'src/**', '--branch', 'task/42', 'double')
  expect(started).toMatchObject({ stdout: expect.stringMatching(/Protected +master\n/), stderr: '' })

  const expected = [
    [status(), '"allowedPaths":["src/**"],"protectedBranches":["master"],"candidateBranch":"task/42"'],
    [move('ADMIT_TASK'), '"ok":true'],
    [move('RUN'), 'Allowed paths: src/**. Protected branches: master. The only branch that may be pushed: task/42.'],
    [bash("sed -i.tmp 's/return price/return price * 2/' src/prices.py && rm src/prices.py.tmp"), ''],
    [bash('uv add rich'), 'changes pyproject.toml, which is not within'],
    [bash('ruff check'), 'All checks passed!'],
    [bash('ruff format --check'), 'already formatted'],
    [bash('pytest'), '1 passed'],
    [bash('git commit -am Double'), 'Protected branches: master.'],
    [bash('git switch -c task/42 && git add -A && git commit -m Double'), '1 file changed'],
    [move('COMPLETE'), '"ok":true'],
    [move('SUBMIT_REVIEW'), '"ok":true'],
  ]
  const turn = await (await host.web.session({ project })).play(expected.map(([call]) => call))

  expect(turn.steps.map((step) => step.result)).toEqual(expected.map(([, text]) => expect.stringContaining(text)))
  expect(turn.cards).toEqual([])
  expect(['.ruff_cache', '.pytest_cache'].filter((cache) => !existsSync(join(project.path, cache)))).toEqual([])
  expect((await task('review')).stdout).toMatch(/Status +waiting for your review\n[^]*Files changed \(1\)\n +modified src\/prices\.py\n/)
  expect(await task('accept', '--by', 'reviewer')).toMatchObject({ status: 0 })
  expect((await task('status')).stdout).toMatch(/Status +accepted\n[^]*Next +commit and push, then `dsh-warrant task close`/)
})

test("a session in a subfolder takes back its own stray file, and is not held up by the person's", async () => {
  const { project, book } = await tasked()
  // With a package.json there, the sandbox lets a build make new files.
  writeFiles(project.path, { 'docs/package.json': '{}', 'docs/generate.cjs': readFileSync(join(project.path, 'generate.cjs'), 'utf8') })
  const session = await host.web.session({ project: { ...project, path: join(project.path, 'docs') } })
  const first = await session.play([write('a.md'), ...toRunning(), write('a.md'), bash('node generate.cjs')])
  writeFiles(project.path, { 'mine.txt': "The person's own notes.\n" })
  const second = await session.play([move('COMPLETE'), bash('rm ../mine.txt'), bash('rm stray.txt'), move('COMPLETE')])

  expect(denials(first)).toEqual(['NOT_RUNNING', null, null, 'OUT_OF_SCOPE', null])
  expect(reply(second.steps[0]).message).toContain('outside allowedPaths: docs/stray.txt.')
  expect([denials(second), second.cards]).toEqual([[null, 'OUT_OF_SCOPE', null, null], []])
  expect(book.status()).toMatchObject({ state: 'COMPLETED', changedByOthers: ['mine.txt'] })
})

test.each(['COMPLETE', 'BLOCK'])("%s stops the jobs of the task's sessions", async (action) => {
  const { project, session } = await tasked()
  const other = await host.web.session({ project })
  const ticks = () => readFileSync(join(project.path, 'src/ticks'), 'utf8')
  await other.play([...toRunning(), inBackground('for i in $(seq 1200); do echo >> src/ticks; sleep 0.05; done')])
  while (!project.has('src/ticks')) await sleep(50)

  const ending = await session.play([move(action)])
  const atEnd = ticks()
  await sleep(200)
  expect([reply(ending.steps[0]).ok, ticks()]).toEqual([true, atEnd])
})

test('a card is withdrawn and a job is stopped when another process ends their task', async () => {
  const { project, session } = await tasked({ preset: 'workspace-write' })
  const started = await session.play([...toRunning(), inBackground('sleep 60')])
  const [id] = /bash-\w+/.exec(started.steps[2].result)
  const elsewhere = new Engine(host.dsh.scratch.home, host.dsh.scratch.dshHome).governance()
  const person = () => (elsewhere.apply({ workspace: project.path }, 'BLOCK'), waits())
  const calls = [escalated(bash('touch src/late')), tool('job_output', { job_id: id, wait: true, timeout_ms: 20_000 })]
  const turn = await session.play(calls, { person })

  expect([denials(turn), project.has('src/late')]).toEqual([['TERMINAL_STATE', null], false])
  expect(turn.steps[1].result).toContain('killed')
})
