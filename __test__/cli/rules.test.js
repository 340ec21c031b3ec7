import { join } from 'node:path'
import { Scratch, writeFiles } from '../harness/index.js'
import { repository } from '../harness/pinned.js'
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

    expect(cli('check', 'ls').stdout).toMatch(/a rules file is broken.*rules.toml: line 1/)
  })
})
