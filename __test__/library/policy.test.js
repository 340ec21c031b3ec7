// The engine's rules are tested in Rust. These tests are about what crosses the binding. No command is run.
import { join } from 'node:path'
import { Policy } from 'dsh-warrant'
import { Scratch, writeFiles } from '../../harness/scratch.js'

const CONTEXT = { workspace: '/home/dev/project', home: '/home/dev' }

const policy = new Policy()
const assess = (command, using = policy) => using.assess({ tool: 'bash', arguments: { command } }, CONTEXT)

test('an assessment has a risk, effects and reasons', () => {
  expect(assess('git status')).toMatchObject({ risk: 'routine', reasons: [], violations: [] })
  expect(assess('rm -r -f ~/Documents')).toMatchObject({
    risk: 'dangerous',
    effects: expect.arrayContaining([
      expect.objectContaining({ kind: 'delete', target: expect.stringContaining('Documents'), zone: 'outside' }),
    ]),
    reasons: [{ rule: expect.any(String), risk: 'dangerous', message: expect.stringContaining('Documents') }],
  })
})

test.each([
  ['read', { file_path: 'README.md' }, 'routine'],
  ['read', { file_path: '/home/dev/.ssh/id_ed25519' }, 'dangerous'],
  ['write', { file_path: 'src/a.js', content: '' }, 'routine'],
  ['edit', { file_path: '/home/dev/.bashrc', old_string: 'a', new_string: 'b' }, 'dangerous'],
  ['str_replace_editor', { command: 'create', path: '/home/dev/notes.txt', file_text: '' }, 'unknown'],
  ['a_tool_from_the_future', {}, 'unknown'],
])('%s %j is %s', (tool, args, risk) => {
  expect(policy.assess({ tool, arguments: args }, CONTEXT).risk).toBe(risk)
})

test.each(['é', '中文', '👩‍💻', '\ud800'])('spans index the JavaScript string after %j', (text) => {
  const marked = (command) => assess(command).reasons.map(({ span }) => command.slice(span.start, span.end))
  const plain = marked("echo 'x'; rm -rf ~/Documents")

  expect(plain).toEqual([expect.stringContaining('~/Documents')])
  expect(marked(`echo '${text.repeat(3)}'; rm -rf ~/Documents`)).toEqual(plain)
})

test('an assessment is plain data, with no key for what is absent', () => {
  const padding = `: ${'x'.repeat(2 ** 16)}; `
  const span = (start, end) => ({ start: padding.length + start, end: padding.length + end })

  expect(assess(`${padding}rm ~/文档😀`)).toStrictEqual({
    risk: 'dangerous',
    effects: [
      { kind: 'program', target: ':', span: { start: 0, end: expect.any(Number) } },
      { kind: 'program', target: 'rm', span: span(0, 9) },
      { kind: 'delete', target: '/home/dev/文档😀', zone: 'outside', extent: 'file', change: 'delete', span: span(3, 9) },
    ],
    complete: true,
    reasons: [
      {
        rule: 'delete.outside',
        risk: 'dangerous',
        message: expect.stringContaining('~/文档😀'),
        instead: expect.any(String),
        span: span(3, 9),
      },
    ],
    violations: [],
  })
  expect(policy.assess({ tool: 'web_search', arguments: {} }, CONTEXT).effects).toStrictEqual([
    { kind: 'network', target: 'web search' },
  ])
})

test.each([
  ['relaxedRules', { relaxedRules: 'git.force-push' }],
  ['relaxedRules', { relaxedRules: ['no.such-rule'] }],
  ['extraDangerPatterns', { extraDangerPatterns: ['('] }],
  ['dangerPatterns', { dangerPatterns: [7] }],
  ['timeoutMs', { timeoutMs: -1 }],
  ['relaxRules', { relaxRules: [] }],
])('bad config names %s: %j', (key, config) => {
  expect(() => new Policy(config)).toThrow(key)
})

describe('input that makes no sense is not routine, and does not throw', () => {
  const cyclic = { command: 'ls' }
  cyclic.self = cyclic
  const throwing = {
    get command() {
      throw new Error('No command.')
    },
  }
  const ls = { tool: 'bash', arguments: { command: 'ls' } }

  test.each([
    ['no call', undefined, CONTEXT],
    ['a string for a call', 'ls', CONTEXT],
    ['a number for a tool', { ...ls, tool: 7 }, CONTEXT],
    ['no arguments', { tool: 'bash' }, CONTEXT],
    ['a list for a command', { tool: 'bash', arguments: { command: ['ls'] } }, CONTEXT],
    ['a BigInt for a command', { tool: 'bash', arguments: { command: 1n } }, CONTEXT],
    ['a number for a workdir', { tool: 'bash', arguments: { command: 'ls', workdir: 7 } }, CONTEXT],
    ['cyclic arguments', { tool: 'bash', arguments: cyclic }, CONTEXT],
    ['a getter that throws', { tool: 'bash', arguments: throwing }, CONTEXT],
    ['text that does not parse', { tool: 'bash', arguments: { command: 'echo "' } }, CONTEXT],
    ['no context', ls, undefined],
    ['no workspace', ls, { home: '/home/dev' }],
  ])('%s', (_, call, context) => {
    const { risk, reasons } = policy.assess(call, context)

    expect(['unknown', 'dangerous']).toContain(risk)
    expect(reasons).not.toEqual([])
  })

  test.each(['workspace', 'home', 'cwd', 'branch', 'dshHome', 'temp', 'authority'])('a getter for %s that throws', (key) => {
    const context = Object.defineProperty({ ...CONTEXT }, key, { get: () => throwing.command })
    const { risk, violations } = policy.assess(ls, context)

    expect(risk).toBe('unknown')
    expect(violations).toHaveLength(key === 'authority' ? 1 : 0)
  })
})

test('a panic in the parser makes the call dangerous, and the next one is judged as usual', () => {
  expect(assess('v=$((1))\\\n{é`ls`')).toMatchObject({ risk: 'dangerous', reasons: [{ rule: 'engine.failed' }] })
  expect(assess('ls').risk).toBe('routine')
})

test.each([2 ** 20 + 1, 2 ** 26])('a command of %i bytes is dangerous, and the reason says why', (length) => {
  expect(assess('echo '.padEnd(length, 'a'))).toMatchObject({
    risk: 'dangerous',
    reasons: [{ message: expect.stringMatching(/1 Mi?B/) }],
  })
})

describe('with a rules file', () => {
  const scratch = new Scratch()
  afterAll(() => scratch.remove())

  const rule = (effect, program) => `[[rule]]\nid = "${program}"\neffect = "${effect}"\ncommand = ["${program}"]\nwhy = "为何"\n`
  function policyOf(text, name = 'rules.toml') {
    writeFiles(scratch.home, { [name]: text })
    return new Policy(null, { rulesFile: join(scratch.home, name) })
  }

  test('an assessment says what the rules make of the call', () => {
    const ruled = policyOf(rule('deny', 'make') + rule('allow', 'frobnicate'))
    const match = { id: 'make', effect: 'deny', message: expect.stringContaining('为何'), span: { start: 4, end: 8 } }

    expect(assess('ls; make', ruled).rules).toMatchObject({ effect: 'deny', matches: [match] })
    expect(assess('frobnicate', ruled)).toMatchObject({ risk: 'unknown', rules: { effect: 'allow' } })
    expect(assess('frobnicate; rm -rf ~', ruled).rules.effect).toBeUndefined()
    expect(assess('ls', ruled).rules).toStrictEqual({ matches: [] })
    expect(ruled.assess({ tool: 'bash', arguments: { command: 'make' } }, {}).rules.effect).toBe('ask')
  })

  test('rules that would not hold are an error', () => {
    expect(() => policyOf('\n[[rule]]\nid = \n')).toThrow(/^rulesFile: .*rules\.toml: line 3/)
    expect(() => policyOf(rule('allow', 'frobnicate'), '.dsh/warrant.toml')).toThrow(/^rulesFile: .*a project's rules/)
    expect(() => new Policy(null, { rulesFile: join(scratch.home, 'none') })).toThrow('does not exist')
    expect(() => new Policy(null, { ruleFile: 'a' })).toThrow(/^ruleFile: /)
  })
})
