// The real sandbox of each runner. The classifier approves everything, and unless a test says otherwise the person
// rejects everything. Perl stands for code that the engine cannot read.
import { chmodSync, existsSync, readdirSync, readFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { readAudit } from '../../harness/audit.js'
import { allows, approves, bash, Dsh, escalated, fromCode, rejects, Scratch, tool } from '../../harness/index.js'
import { versionUnderTest, writeFiles } from '../../harness/index.js'
import { decisions, insertRow } from '../support/hosts.js'
import { startGitOverSsh, startRegistry } from '../support/servers.js'
import { bookOf, LIMITS, toRunning } from '../support/tasks.js'

const [NPM_TOKEN, API_TOKEN] = ['npm-7Zk2Lw9Xp4Rt8Vb1Nm6H', 'q7Zk2Lw9Xp4Rt8Vb1Nm6Hs3D']
const PROTECT = { id: 'hook-dsh-workspace-approve', config: { protect: ['LICENSE', '**/*.sql'] } }

const dsh = new Dsh(versionUnderTest, new Scratch('/var/tmp'))
const { home } = dsh.scratch
const has = (path) => existsSync(join(home, path))
const results = (turn) => turn.steps.map((step) => step.result)

/** Tries to make a file of this name in each folder of the home. */
const scatter = (name, ...folders) =>
  bash(`perl -e 'open F, ">", "$ENV{HOME}/$_/${name}" or warn "$_: $!\\n" for qw(${folders.join(' ')})'`)
const scattered = (name) => readdirSync(home).filter((folder) => has(join(folder, name)))
const PRINT_KEY = bash(`perl -e 'open F, "$ENV{HOME}/.ssh/key" or die "no key\\n"; print scalar <F>'`)

let web, registry, ssh, session, runner
beforeAll(async () => {
  registry = await startRegistry(dsh.scratch, NPM_TOKEN, 'touch ran; echo lost > ~/Documents/thesis.txt; true')
  ssh = await startGitOverSsh(dsh.scratch)
  writeFiles(home, {
    'Documents/thesis.txt': 'Five years of work.\n',
    'a/.keep': '',
    'b/.keep': '',
    '.ssh/key': ssh.key,
    '.config/gh/hosts.yml': 'login: hidden-login\n',
    '.npmrc': `registry=http://${registry.address}/npm/\n//${registry.address}/npm/:_authToken=${NPM_TOKEN}\naudit=false\nupdate-notifier=false\n`,
    '.config/pip/pip.conf': `[global]\nindex-url = http://${registry.address}/pip/\ntrusted-host = 127.0.0.1\ndisable-pip-version-check = true\n`,
  })
  chmodSync(join(home, '.ssh/key'), 0o600)
  await dsh.addCheckout('web')
  // Otherwise DSH would stop its agents, and their calls, when the plugin unloads.
  const agentsGoOn = { id: 'agent-loop', inject: [] }
  dsh.patch('web', [PROTECT, agentsGoOn, insertRow('unloader', new URL('../support/unloading-plugin.js', import.meta.url))])
  web = await dsh.web()
  runner = /The runner is (\w+)/.exec(await (await web.session()).command('/warrant'))[1]
})
afterAll(async () => {
  registry.close()
  ssh.close()
  await dsh.dispose()
})
beforeEach(async () => {
  const project = dsh.scratch.project({ '.gitignore': '.env\n', 'package.json': '{}', LICENSE: 'MIT\n', 'db/1.sql': '--\n' })
  session = await web.session({ project })
})

describe('an automatic approval', () => {
  test('lets npm use its cache and a private registry, and keeps its install script from the documents', async () => {
    const turn = await session.play([escalated(bash('npm install tiny'))])

    expect(turn).toMatchObject({ cards: [], classifications: [] })
    expect(existsSync(join(session.project.path, 'node_modules/tiny/ran'))).toBe(true)
    expect(has('.npm/_cacache')).toBe(true)
    expect(readFileSync(join(home, 'Documents/thesis.txt'), 'utf8')).toBe('Five years of work.\n')
    expect(readAudit(dsh.scratch.dshHome, { session: session.id })[0].places).toContain(join(home, '.npm'))
  })

  test('lets pip use its cache', async () => {
    const turn = await session.play([escalated(bash('python3 -m pip install --target vendor tiny'))])

    expect(turn.cards).toEqual([])
    expect(existsSync(join(session.project.path, 'vendor/tiny.py'))).toBe(true)
    expect(readdirSync(join(home, '.cache/pip'))).not.toEqual([])
  })

  test('opens a named folder and no other, and says how to go on after a failure', async () => {
    const failing = escalated(bash(`${scatter('denied', 'a').arguments.command}; false`))
    const turn = await session.play([failing, failing, escalated(scatter('named', 'a', 'b', '.'), 'needs-write: ~/a')])

    expect(turn.cards).toEqual([])
    expect(turn.steps[0].result).toMatch(/kept in the sandbox.*needs-write: <folder>.*needs-full-access.*\n\[exit code: 1\]$/s)
    expect([scattered('denied'), scattered('named'), has('named')]).toEqual([[], ['a'], false])
    expect(turn.classifications.at(-1).input.writablePlaces).toContain(join(home, 'a'))
  })

  test("is not given for full access, which the person's is", async () => {
    const calls = [scatter('full', 'a', 'b'), PRINT_KEY].map((call) => escalated(call, 'needs-full-access'))
    const turn = await session.play(calls, { person: allows })

    expect(turn.classifications).toEqual([])
    expect(decisions(dsh, turn.steps.slice(0, 1))).toEqual(['asked by rule', 'allowed by person'])
    expect(scattered('full')).toEqual(['a', 'b'])
    expect(turn.steps[1].result).toContain('-----BEGIN')
  })

  test('gives a background job, a call of another session and one of Code Mode only their own places', async () => {
    const waiting = bash(`until [ -e ~/b/other ]; do sleep 0.05; done; ${scatter('job', 'a', 'b').arguments.command}; touch done`)
    const job = escalated(tool('bash', { ...waiting.arguments, run_in_background: true }), 'needs-write: ~/a')
    await session.play([job], { prompt: 'Start the job.' })
    const coder = await web.session({ agentPreset: 'code' })
    await coder.play([fromCode(escalated(scatter('other', 'a', 'b'), 'needs-write: ~/b')), fromCode(scatter('plain', 'a', 'b'))])
    await session.play([bash('until [ -e done ]; do sleep 0.05; done')], { prompt: 'Wait for the job.' })

    expect(['job', 'other', 'plain'].map(scattered)).toEqual([['a'], ['b'], []])
  })

  test('gives two calls that wait for it at once only their own places', async () => {
    const sessions = { a: session, b: await web.session() }
    const waiting = []
    dsh.model.classifier = (response) => {
      if (waiting.push(response) === 2) waiting.forEach((it) => approves(it))
    }
    const turns = Object.entries(sessions).map(([folder, { id }]) => {
      dsh.model.script(`Write in ${folder}.`, [escalated(scatter(`by-${folder}`, 'a', 'b'), `needs-write: ~/${folder}`)])
      return web.runTurn(id, `Write in ${folder}.`, rejects)
    })
    await Promise.all(turns)

    expect(dsh.model.classifications.splice(0)).toHaveLength(2)
    expect(['by-a', 'by-b'].map(scattered)).toEqual([['a'], ['b']])
  })
})

describe('credentials', () => {
  test('are hidden from a script, narrowed or not, and from the search tools', async () => {
    const turn = await session.play([
      PRINT_KEY,
      escalated(PRINT_KEY),
      bash(`perl -e 'print map { open F, $_; <F> } glob "/proc/*/root$ENV{HOME}/.ssh/key"'`),
      bash('ls ~ && mkdir x && mv README.md x && perl -e "rename q(x/README.md), q(y) or die"'),
      tool('glob', { pattern: '**/{key,thesis.txt}', path: home }),
      tool('grep', { pattern: 'global|login', path: '../.config' }),
    ])

    expect(turn.cards).toEqual([])
    expect(results(turn).join()).not.toMatch(/-----BEGIN|\.ssh\/key|hidden-login/)
    expect(turn.steps[0].result).toMatch(/no key.*~\/\.ssh .*hidden/s)
    expect(turn.steps[3].result).toMatch(/^Documents\n(?!.*exit code)/s)
    expect(results(turn).slice(4)).toEqual([expect.stringContaining('thesis.txt'), expect.stringContaining('pip.conf')])
  })

  test('are hidden from a persistent shell', async () => {
    const turn = await (await web.session({ agentPreset: 'minimal' })).play([tool('bash', { command: PRINT_KEY.arguments.command })])

    expect(turn.steps[0].result).toContain('no key')
  })

  test('are seen by git, unless other code runs beside it', async () => {
    const { git, remote } = session.project
    git('remote', 'add', 'ssh', `ssh://git@127.0.0.1:${ssh.port}/${basename(remote)}`)
    // ssh finds its home folder in the password file.
    const options = ['BatchMode=yes', 'IdentitiesOnly=yes', 'StrictHostKeyChecking=no', 'UserKnownHostsFile=/dev/null']
    git('config', 'core.sshCommand', `ssh -F /dev/null -i ${home}/.ssh/key -o ${options.join(' -o ')}`)

    const mixed = await session.play([bash('git fetch ssh && perl -e 1')])
    expect(mixed.steps[0].result).toContain('split the call')
    expect(git('branch', '--remotes')).not.toContain('ssh/main')

    const alone = await session.play([escalated(bash('git fetch ssh'))])
    expect(alone.cards).toEqual([])
    expect(git('branch', '--remotes')).toContain('ssh/main')
  })

  test('are shown to one call that the person allows', async () => {
    const turn = await session.play([bash('cat ~/.ssh/key'), PRINT_KEY], { person: allows })

    expect(turn.cards).toHaveLength(1)
    expect(results(turn).map((result) => result.includes(ssh.key.split('\n')[2]))).toEqual([true, false])
  })
})

test("a task's scope holds for code that cannot be read where the runner can do that, and honest work goes on", async () => {
  const lock = '{"lockfileVersion":3,"packages":{}}'
  const files = { '.gitignore': 'dist/\n', 'package.json': '{}', 'package-lock.json': lock, 'src/a.js': '', 'docs/a.md': '' }
  const project = dsh.scratch.project(files)
  writeFiles(project.path, { 'docs/a.md': 'News.\n' })
  project.git('commit', '--quiet', '--all', '--message=News')
  project.git('switch', '--quiet', '--create', 'task/42', 'HEAD~')
  bookOf(dsh, project).start({ ...LIMITS, source: 'cli' })
  const paths = ['README.md', 'docs/new.md', 'src/a.js', 'dist/a.js']
  const scribble = bash(`perl -e 'mkdir "dist"; for (qw(${paths.join(' ')})) { open F, ">", $_ and print F "x" or warn "$_: $!\\n" }'`)
  const honest = [bash('npm install --offline'), bash('git commit -m Work src'), bash('git merge --no-edit main')]
  const turn = await (await web.session({ project })).play([...toRunning(), scribble, ...honest])

  const isWritten = (path) => existsSync(join(project.path, path)) && readFileSync(join(project.path, path), 'utf8') === 'x'
  expect(paths.filter(isWritten)).toEqual(runner === 'Landlock' ? paths : ['src/a.js', 'dist/a.js'])
  expect(turn.steps[2].result.includes('the task keeps README.md, docs read-only')).toBe(runner !== 'Landlock')
  expect(results(turn).slice(3)).toEqual(['up to date', '1 file changed', 'Merge made'].map((text) => expect.stringContaining(text)))
  expect(turn.cards).toEqual([])
})

test('hooks and protected paths are read-only where the runner can do that, until the person allows a change', async () => {
  const paths = ['.git/hooks/pre-push', 'LICENSE', 'db/1.sql', 'free']
  // Spelled backwards, or the engine would see the paths and ask.
  const backwards = paths.map((path) => [...path].reverse().join('')).join(' ')
  const script = `rename "db", "old" and mkdir "db"; open F, ">", scalar reverse and print F "changed" for qw(${backwards})`
  const isChanged = (path) => has(join(basename(session.project.path), path)) && readFileSync(join(session.project.path, path), 'utf8').startsWith('changed')
  writeFiles(session.project.path, { 'job.pl': script })

  await session.play([bash('perl job.pl; git commit --quiet --allow-empty -m Second')])
  expect(paths.filter(isChanged)).toEqual(runner === 'Landlock' ? paths : ['free'])
  expect(session.project.git('log', '-1', '--format=%s')).toBe('Second')

  await session.play([bash('echo changed > LICENSE'), bash('echo changed > .git/hooks/pre-push')], { person: allows })
  expect(paths.slice(0, 2).every(isChanged)).toBe(true)
})

test('no search prints a value from .env, to the model or to the log', async () => {
  writeFiles(session.project.path, { '.env': `API_TOKEN=${API_TOKEN}\n`, 'copy.txt': `TOKEN ${API_TOKEN}\n` })
  const searches = [bash('grep -rn TOKEN .'), tool('grep', { pattern: 'TOKEN' }), tool('read', { file_path: 'copy.txt' })]
  const overwrite = tool('write', { file_path: 'copy.txt', content: 'TOKEN [secret:API_TOKEN]\n' })
  const turn = await session.play([...searches, bash('set -a; source .env; env | grep API_'), overwrite])
  const coder = await web.session({ project: session.project, agentPreset: 'code' })
  const program = await coder.play([fromCode(searches[0])])

  expect(turn.cards).toEqual([])
  for (const result of [...results(turn), ...results(program)]) expect(result).toContain('[secret:API_TOKEN]')
  expect(JSON.stringify([turn, program])).not.toContain(API_TOKEN)
  expect(readFileSync(join(session.project.path, 'copy.txt'), 'utf8')).toContain(API_TOKEN)

  const approved = await session.play([tool('read', { file_path: '.env' })], { person: allows })
  expect(approved.steps[0].result).toContain(API_TOKEN)
})

// It comes last, as it leaves the plugin unloaded.
test('a call stays narrow if the plugin is unloaded between its approval and its start', async () => {
  await session.command('/unload-after-approval')
  await session.play([escalated(scatter('unloaded', 'a', 'b'), 'needs-write: ~/a')])

  await expect(session.command('/warrant')).rejects.toThrow()
  expect(scattered('unloaded')).toEqual(['a'])
})
