import * as warrant from '../../npm/index.js'

const { evaluateGovernanceToolPolicy, LIFECYCLE_ACTIONS, LIFECYCLE_STATES, nextState, transition } = warrant

const MOVES = {
  UNINITIALIZED: { OBSERVE_AUTHORITY: 'AUTHORITY_OBSERVED' },
  AUTHORITY_OBSERVED: { ADMIT_TASK: 'TASK_ADMITTED' },
  TASK_ADMITTED: { RUN: 'RUNNING' },
  RUNNING: { BLOCK: 'BLOCKED', COMPLETE: 'COMPLETED' },
  BLOCKED: { SUBMIT_REVIEW: 'REVIEW_PENDING' },
  COMPLETED: { SUBMIT_REVIEW: 'REVIEW_PENDING' },
  REVIEW_PENDING: {},
}
const ACTIONS = ['OBSERVE_AUTHORITY', 'ADMIT_TASK', 'RUN', 'BLOCK', 'COMPLETE', 'SUBMIT_REVIEW']

test('the states and the actions are listed in order', () => {
  expect([LIFECYCLE_STATES, LIFECYCLE_ACTIONS]).toEqual([Object.keys(MOVES), ACTIONS])
})

test.each([...Object.keys(MOVES), 'ACCEPTED'])('every action from %s', (from) => {
  for (const action of [...ACTIONS, 'ACCEPT']) {
    const to = MOVES[from]?.[action]
    const error = { code: warrant.INVALID_TRANSITION, from, action, message: expect.stringContaining(action) }
    const result = transition(from, action)

    expect(result).toEqual(to ? { ok: true, from, action, to } : { ok: false, from, action, error })
    expect([result, result.error].every(Object.isFrozen)).toBe(true)
    expect(nextState(from, action)).toBe(to)
  }
})

test.each([
  ['UNINITIALIZED', null, warrant.GOVERNANCE_DENY_NO_AUTHORITY],
  ['RUNNING', null, 'GOVERNANCE_DENY_NO_AUTHORITY'],
  ['AUTHORITY_OBSERVED', {}, warrant.GOVERNANCE_DENY_NOT_RUNNING],
  ['TASK_ADMITTED', {}, 'GOVERNANCE_DENY_NOT_RUNNING'],
  ['BLOCKED', {}, warrant.GOVERNANCE_DENY_TERMINAL_STATE],
  ['COMPLETED', {}, 'GOVERNANCE_DENY_TERMINAL_STATE'],
  ['REVIEW_PENDING', {}, 'GOVERNANCE_DENY_TERMINAL_STATE'],
])('%s with the authority %j denies all but harmless tools with %s', (state, authority, code) => {
  for (const name of ['bash', 'write', 'str_replace_editor', 'run_code', 'mcp__never__seen']) {
    expect(evaluateGovernanceToolPolicy(name, state, authority)).toMatch(new RegExp(`^${code}: ${name} `))
    expect(evaluateGovernanceToolPolicy(name, 'RUNNING', {})).toBeUndefined()
  }
  expect(evaluateGovernanceToolPolicy('read', state, authority)).toBeUndefined()
})
