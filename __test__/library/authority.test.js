import { ConfigAuthorityProvider, normalizeProviderResult, Policy, validateAuthority } from '../../npm/index.js'

const LEAST = { taskId: 'task-42', source: 'config' }

test('an authority is copied, given its default and frozen', () => {
  const input = { ...LEAST, baselineSha: 'abc1234', candidateBranch: 'task/42', allowedPaths: ['src/**'] }
  const result = new ConfigAuthorityProvider(input).resolve()

  expect(result).toEqual({ ok: true, snapshot: { ...input, protectedBranches: ['main'] } })
  expect([result, result.snapshot, result.snapshot.allowedPaths].every(Object.isFrozen)).toBe(true)
  expect(Object.isFrozen(input.allowedPaths)).toBe(false)
})

test.each([
  ['taskId', undefined],
  ['taskId', ' padded'],
  ['taskId', 'two\nlines'],
  ['source', ''],
  ['repository', 7],
  ['baselineSha', 'abc123'],
  ['baselineSha', 'g'.repeat(40)],
  ...['a..b', 'a b', '-f', 'a/', 'a/.b', 'a.lock', 'a@{1}', 'a*'].map((name) => ['candidateBranch', name]),
  ...[null, 'src', ['src/['], ['../up'], ['']].map((globs) => ['allowedPaths', globs]),
  ['protectedBranches', ['main', 'a:b']],
  ['allowedPath', ['src/**']],
])('%s: %j is refused by its key', (field, value) => {
  const error = { code: 'INVALID_AUTHORITY', field, message: expect.stringContaining(field) }
  expect(validateAuthority({ ...LEAST, [field]: value })).toEqual({ ok: false, error })
})

test('nothing is unavailable, and what is no plain object is invalid', () => {
  const cycle = { ...LEAST }
  cycle.self = cycle
  const throwing = Object.defineProperty({}, 'taskId', { enumerable: true, get: () => JSON.parse('') })
  const codes = (inputs) => new Set(inputs.map((input) => validateAuthority(input).error.code))

  expect(codes([undefined, null])).toEqual(new Set(['AUTHORITY_UNAVAILABLE']))
  expect(codes(['task', 7, [], () => {}, cycle, throwing])).toEqual(new Set(['INVALID_AUTHORITY']))
})

test("a provider's result is not taken on trust", () => {
  const error = { code: 'AUTHORITY_UNAVAILABLE', message: 'No such ticket.' }

  expect(normalizeProviderResult({ ok: true, snapshot: LEAST }, 'config').ok).toBe(true)
  expect(normalizeProviderResult({ ok: true, snapshot: LEAST }, 'jira').error.field).toBe('source')
  expect(normalizeProviderResult({ ok: false, error: { ...error, body: 'raw' } }, 'jira')).toEqual({ ok: false, error })
  for (const raw of [undefined, LEAST, { ok: true }, { ok: 1, snapshot: LEAST }, { ok: false, error: { code: 'X' } }]) {
    expect(normalizeProviderResult(raw, 'config').error.code).toBe('INVALID_AUTHORITY')
  }
})

describe('Policy.assess', () => {
  const violations = (command, authority) =>
    new Policy()
      .assess({ tool: 'bash', arguments: { command } }, { workspace: '/home/dev/project', home: '/home/dev', authority })
      .violations.map(({ rule }) => rule)

  test('lists what an authority forbids', () => {
    const authority = { ...LEAST, allowedPaths: ['src/**'] }

    expect(violations('touch src/a README.md', authority)).toEqual(['GOVERNANCE_DENY_OUT_OF_SCOPE'])
    expect(violations('touch src/a', authority)).toEqual([])
    expect(violations('git push origin main', {})).toEqual(['GOVERNANCE_DENY_PROTECTED_BRANCH'])
    expect(violations('git push origin main', undefined)).toEqual([])
  })

  test('forbids a call if it or the authority cannot be read', () => {
    expect(violations('x'.repeat(5 << 20), LEAST)).toEqual(['GOVERNANCE_DENY_UNPARSED'])
    expect(violations('true', { allowedPaths: 'src' })).toEqual(['GOVERNANCE_DENY_UNPARSED'])
  })
})
