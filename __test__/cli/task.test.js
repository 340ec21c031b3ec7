import { join } from 'node:path'
import { parseV1AuthorityBlock } from '../../npm/index.js'
import { Engine, TaskBook } from '../../npm/native/index.js'
import { Scratch, writeFiles } from '../../harness/index.js'
import { ISSUE, issue, POLICY, standInGitHub } from '../support/github.js'
import { runTask } from '../support/tasks.js'

const scratch = new Scratch()
const github = standInGitHub()
afterAll(() => scratch.remove())

let workspaces = 0
let cwd
beforeEach(() => writeFiles((cwd = join(scratch.home, `workspace-${++workspaces}`)), { 'README.md': '' }))

const task = (...args) => runTask(args, { cwd, env: { ...scratch.env, ...github.env, GITHUB_TOKEN: 'not-a-real-token' } })
const json = async (...args) => JSON.parse((await task(...args, '--json')).stdout)
const fails = (status, cause) => ({ status, stdout: '', stderr: expect.stringContaining(cause) })

test('a task is started, shown and closed, in its workspace only', async () => {
  const { stdout } = await task('start', '--allow', 'src/**', '--branch', 'task/42', 'parser')
  expect(stdout).toMatch(/^Task +parser\n.*Status +not started\n.*Paths +src\/\*\*\nBranch +task\/42\n/s)
  expect(await json('status')).toMatchObject({ origin: 'cli', authority: { ...POLICY, protectedBranches: ['main'] } })
  expect(await json('status', '--workspace', scratch.root)).toBeNull()
  expect(await task('start', 'another')).toEqual(fails(1, 'close it first'))

  expect((await task('close')).stdout).toBe('Closed parser, which was not started.\n')
  expect((await task('log')).stdout).toMatch(/Z {2}authority for parser, from cli\n.*Z {2}closed\n$/s)
  expect(await task('close')).toEqual(fails(1, 'no task is open'))
})

test('a task is started from an Issue, unless that is closed', async () => {
  const start = ['start', '--issue', `${ISSUE.repository}#42`, '--token-env', 'GITHUB_TOKEN']
  github.reply = issue({ state: 'closed' })
  expect(await task(...start)).toEqual(fails(1, 'the Issue is closed'))

  github.reply = issue()
  expect(await json(...start)).toMatchObject({ authority: { ...POLICY, taskId: 'github-issue:example/project#42' } })
  expect(github.requests[1].headers.authorization).toBe('Bearer not-a-real-token')
})

test.each([
  [[], 'expected one of start'],
  [['start'], "expected the task's id"],
  [['start', '--allow', 'src/a', 'src/b', 'x'], 'in quotes'],
  [['start', '--allow', 'src/[', 'x'], '--allow: '],
  [['start', '--workspace', 'missing', 'x'], 'is not a folder'],
  [['start', '--issue', '42'], 'OWNER/REPO#N'],
  [['start', '--issue', 'a/b#1', '--allow', '**'], 'come from the Issue'],
  [['accept'], '--by <name>'],
  [['return', '--reason', ' '], '--reason <text>'],
  [['review', '--json', '--markdown'], 'but got both'],
  [['template', '--branch', 'a..b'], '--branch: '],
])('%j is bad usage', async (args, cause) => {
  expect(await task(...args)).toEqual(fails(2, cause))
})

test.each([[['accept', '--by', 'me']], [['return', '--reason', 'no']]])("%j is refused in an agent's shell", async (args) => {
  const inShellOf = (session) => runTask(args, { cwd, env: { ...scratch.env, DSH_SESSION_ID: session } })

  expect(await inShellOf('one')).toEqual(fails(1, "only the reviewer accepts or returns a task, and this is an agent's shell"))
  expect(await inShellOf('')).toEqual(fails(1, 'no task is open'))
})

test("an agent's names and text stay text in a review, and a name forges no line", async () => {
  cwd = scratch.project().path
  await task('start', 'x')
  const governance = new Engine(scratch.home, scratch.dshHome).governance()
  const move = (action) => governance.apply({ workspace: cwd }, action)
  ;['ADMIT_TASK', 'RUN'].forEach(move)
  writeFiles(cwd, { 'a`\n# @all': '```\n\u001b[2J\n' })
  expect(await task('accept', '--by', 'reviewer')).toEqual(fails(1, 'not in review'))
  ;['COMPLETE', 'SUBMIT_REVIEW'].forEach(move)

  const { stdout } = await task('review', '--markdown')
  expect(stdout).toContain('\n- `` added    a`<U+000A># @all ``\n')
  expect(stdout).toMatch(/\n````diff\n--- \/dev\/null\n.*\n@@ .*\n\+```\n\+<U\+001B>\[2J\n````\n$/)
  expect(stdout).not.toContain(cwd)
  await task('accept', '--by', 'a\nb')
  expect((await task('log')).stdout).toContain('accepted by a<U+000A>b')
})

test('help does nothing else', async () => {
  expect((await task('start', 'x', '--help')).stdout).toMatch(/^Usage: dsh-warrant task start/)
  expect(await json('status')).toBeNull()
})

test('an id cannot reorder the terminal', async () => {
  expect((await task('start', 'a\u202eb')).stdout).toContain('a<U+202E>b')
})

test('the template reads back as it was given', async () => {
  expect(parseV1AuthorityBlock((await task('template')).stdout)).toMatchObject({ ok: true, policy: POLICY })
  const { stdout } = await task('template', '--allow', 'a-->b')
  expect(parseV1AuthorityBlock(stdout)).toEqual({ ok: true, policy: { allowedPaths: ['a-->b'] } })
})

describe('in a repository on master', () => {
  let project
  beforeAll(() => {
    const files = ['src/app/[id]/page.js', 'test/a.js', 'packages/api/src/a.js', 'a,b/c.js']
    project = scratch.project(Object.fromEntries(files.map((path) => [path, ''])))
    project.git('branch', '--move', 'master')
    project.git('branch', 'release')
    project.git('update-ref', '-d', 'refs/remotes/origin/main')
  })
  beforeEach(() => void (cwd = project.path))
  afterEach(() => void new TaskBook(scratch.dshHome, project.path).close())

  test.each([
    [[], { protectedBranches: ['master'] }],
    [['--protect', 'master, release'], { protectedBranches: ['master', 'release'] }],
    [['--protect', 'origin/master', '--branch', 'origin/x'], { protectedBranches: ['master'], candidateBranch: 'x' }],
    [['--allow', '‘src/**’，test/*.{js,ts},a', '--allow', 'a,b/**'], { allowedPaths: ['src/**', 'test/*.{js,ts}', 'a', 'a,b/**'] }],
    [['--allow', 'src/app/[id]/**,test/[ab].js'], { allowedPaths: ['src/app/[[]id]/**', 'test/[ab].js'] }],
  ])('%j is read as it was meant', async (args, authority) => {
    expect(await json('start', ...args, 'x')).toMatchObject({ authority })
  })

  test.each([
    [['--protect', 'mastre'], 2, '--protect: there is no branch mastre; did you mean master?'],
    [['--protect', 'main'], 2, 'did you mean master?'],
    [['--allow', 'scr/**'], 2, '--allow: scr/** matches nothing; did you mean src/**?'],
    [['--allow', 'src/** test/**'], 2, 'put commas between globs'],
    [['--protect', 'refs/heads/main'], 0, 'warning: there is no branch refs/heads/main yet'],
    [['--allow', '*.js'], 0, 'warning: *.js matches nothing yet; did you mean **/*.js?'],
    [['--allow', 'docs/**'], 0, 'warning: docs/** matches nothing yet\n'],
  ])('%j gets a message', async (args, status, message) => {
    expect(await task('start', ...args, 'x')).toMatchObject({ status, stderr: expect.stringContaining(message) })
  })

  test("the project's root is found from a subfolder, and `list` finds the task from anywhere", async () => {
    cwd = join(project.path, 'packages/api')
    expect(await task('start', '--allow', 'src/**', 'x')).toEqual(fails(2, 'did you mean packages/api/src/**?'))
    expect(await task('start', '--allow', 'packages/api/src/**', 'api')).toMatchObject({ status: 0, stderr: '' })
    expect(await json('status')).toMatchObject({ workspace: project.path, status: 'not started', state: 'AUTHORITY_OBSERVED' })
    expect(await task('start', 'another')).toEqual(fails(1, 'close it first'))

    cwd = scratch.root
    expect((await task('list')).stdout).toMatch(new RegExp(`^api +not started +${project.path}$`, 'm'))
    expect(await json('list')).toMatchObject({ tasks: expect.arrayContaining([await json('status', '--workspace', project.path)]), lost: [] })
  })
})
