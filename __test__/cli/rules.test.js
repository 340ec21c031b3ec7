import { mkdirSync, renameSync, rmSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { Engine } from '../../npm/native/index.js'
import { Scratch, writeFiles } from '../../harness/index.js'
import { repository } from '../../harness/pinned.js'
import { run, usersNode } from '../support/package.js'

const RULES = `[[rule]]
id = "no-tags"
effect = "deny"
command = ["git", "tag"]
why = "CI makes the tags\\u001b[2J"
instead = "bump the version"
match = ["env git tag v1"]

[[rule]]
id = "frob"
effect = "allow"
command = "frob"
why = "it is harmless"
`

const scratch = new Scratch()
const project = scratch.project()
const userFile = join(scratch.dshHome, 'warrant/rules.toml')
const save = (text) => writeFiles(scratch.dshHome, { 'warrant/rules.toml': text })
const cli = (...args) =>
  run(usersNode, [join(repository, 'npm/cli/bin.js'), ...args], { cwd: project.path, env: scratch.env })

beforeEach(() => save(RULES))
afterAll(() => scratch.remove())

describe('rules check', () => {
  test('runs the examples', () => {
    expect(cli('rules', 'check')).toEqual({
      status: 0,
      stdout: `${userFile}: ok, 2 rules and 1 example\n${project.path}/.dsh/warrant.toml: no such file\n`,
      stderr: '',
    })
  })

  test('names the line of each problem', () => {
    save(`${RULES.replace('env git tag', 'git log')}comand = "x"\n`)
    const { status, stdout } = cli('rules', 'check')

    expect(status).toBe(1)
    expect(stdout).toMatch(/rules.toml: line 7: the example .* does not match.*\n.*rules.toml: line 14: unknown key/)
  })

  test("reads a draft, as a project's file if it lies where one would", () => {
    writeFiles(scratch.home, { 'draft.toml': RULES, 'other/.dsh/warrant.toml': RULES })

    expect(JSON.parse(cli('rules', 'check', '--json', '../draft.toml').stdout)).toMatchObject({ rules: 2, problems: [] })
    expect(cli('rules', 'check', '../other/.dsh/warrant.toml').stdout).toContain('may only ask or deny')
    expect(cli('rules', 'check', 'missing.toml').status).toBe(1)
  })
})

describe('check', () => {
  test('names the rule that stops a routine command, as text', () => {
    const { status, stdout } = cli('check', 'ls && git tag v1')

    expect(status).toBe(30)
    expect(stdout).toMatch(/^denied by a rule \(routine\): /)
    expect(stdout).toContain("matches the user's deny rule: CI makes the tags<U+001B>[2J [deny: no-tags]")
    expect(stdout).toContain('instead: bump the version')
  })

  test('says whether an allow covers the whole command', () => {
    expect(JSON.parse(cli('check', '--json', 'frob').stdout)).toMatchObject({
      risk: 'unknown',
      rules: { effect: 'allow', matches: [{ id: 'frob' }] },
    })
    expect(cli('check', 'frob; other').stdout).toMatch(/^unknown: [^]*\[allow: frob\][^]*do not allow this command/)
  })

  test('says that a file is broken', () => {
    save('[[rule')

    expect(cli('check', 'ls')).toMatchObject({ status: 20, stdout: expect.stringMatching(/file is broken.*rules.toml: line 1/) })
    expect(cli('check', 'touch a').status).toBe(30)
  })
})

describe("DSH's config", () => {
  const ROW = 'hook-dsh-workspace-approve'
  const configure = (patch, settings = '') => {
    const manifest = JSON.stringify({ dsh: { profile: { bundles: ['dsh-warrant'] } } })
    writeFiles(scratch.dshHome, { 'profiles/web/package.json': manifest, 'profiles/web/cordis.patch.yml': patch, 'settings.yaml': settings })
  }
  beforeAll(() => {
    mkdirSync(join(scratch.dshHome, 'profiles/web/node_modules'), { recursive: true })
    symlinkSync(repository, join(scratch.dshHome, 'profiles/web/node_modules/dsh-warrant'))
  })
  afterAll(() => ['profiles', 'settings.yaml'].forEach((name) => rmSync(join(scratch.dshHome, name), { recursive: true })))
  const statuses = (...commands) => commands.map((command) => cli('check', command).status)

  test('gives check its `protect`, and the settings win over the patch', () => {
    const patch = `- { id: ${ROW}, config: { protect: [a] } }`
    configure(patch)
    expect(statuses('touch a', 'touch LICENSE')).toEqual([30, 0])

    configure(patch, `${ROW}:\n  protect: 'LICENSE'\n`)
    expect(statuses('touch a', 'touch LICENSE')).toEqual([0, 30])
    expect(cli('doctor').stdout).toContain('settings.yaml protects LICENSE.')

    configure('[]', `${ROW}:\n  protect: [a]\n`)
    renameSync(join(scratch.dshHome, 'settings.yaml'), join(scratch.dshHome, 'settings.yaml.imported'))
    expect(statuses('touch a')).toEqual([30])
    rmSync(join(scratch.dshHome, 'settings.yaml.imported'))
  })

  test.each([
    [`- { id: ${ROW}, config: { protect: [‘a/**’] } }`, '', 'a curly quote', 30],
    ['[]', `${ROW}:\n  protect: [a/**，b/**]\n`, 'a full-width comma', 30],
    ['[]', 'protect: [a/**]\n', 'protects nothing', 20],
  ])('a faulty `protect` is a problem in every command: %s %j', (patch, settings, cause, status) => {
    configure(patch, settings)
    const stdout = expect.stringContaining(cause)

    expect(cli('check', 'touch a/1')).toMatchObject({ status, stdout })
    expect(cli('rules', 'check')).toMatchObject({ status: 1, stdout })
    expect(cli('doctor')).toMatchObject({ status: 1, stdout })
  })

  test('an allow rule for a dangerous command is a problem, unless that danger is relaxed', () => {
    save('[[rule]]\nid = "a"\neffect = "allow"\ncommand = "git reset --hard"\n')
    configure('[]')
    expect(cli('rules', 'check')).toMatchObject({ status: 1, stdout: expect.stringContaining('can never apply') })

    configure('- { id: auto-approve, config: { relaxedRules: [git.discard] } }')
    expect(cli('rules', 'check').status).toBe(0)
  })
})

test("a project's rules hold in a subfolder, and after a switch until the user accepts", () => {
  const other = scratch.project({ 'sub/a': '' })
  other.git('branch', 'without')
  writeFiles(other.path, { '.dsh/warrant.toml': '[[rule]]\nid = "frozen"\neffect = "deny"\nwrites = "sub/db"\n' })
  other.git('add', '.')
  other.git('commit', '-m', 'Rules')
  const inside = (args, env) =>
    run(usersNode, [join(repository, 'npm/cli/bin.js'), ...args], { cwd: join(other.path, 'sub'), env: { ...scratch.env, ...env } })
  expect(inside(['check', 'touch db']).stdout).toMatch(/^denied by a rule/)
  expect(inside(['doctor']).stdout).toContain(`${other.path}/.dsh/warrant.toml has 1 rule`)

  const session = { id: 's', root: 's', child: false, workspace: other.path, preset: 'workspace-write', hostAuto: false, fullAccess: false, canAsk: true }
  new Engine(scratch.home, scratch.dshHome).screen({ execution: 1, id: 'c', tool: 'bash', arguments: { command: 'ls' } }, session)
  other.git('switch', '--quiet', 'without')
  expect(inside(['rules', 'check']).stdout).toContain('`frozen` was removed or loosened')
  expect(inside(['rules', 'accept'], { DSH_SESSION_ID: 's' }).status).toBe(1)
  expect(inside(['check', 'touch db']).status).toBe(30)

  expect(inside(['rules', 'accept']).stdout).toContain('lifts the earlier frozen')
  expect(inside(['check', 'touch db']).status).toBe(0)
})
