// The task rows as other code mounts them: on DSH's cordis and tool registry, with no loader and no `warrant` row.
import { LIFECYCLE_ACTIONS, nextState, transition } from '../../npm/index.js'
import evidenceRow from '../../npm/rows/evidence-service.js'
import governanceRow from '../../npm/rows/governance.js'
import guardRow from '../../npm/rows/guard-service.js'
import toolsRow from '../../npm/rows/lifecycle-tool-service.js'
import { Scratch } from '../../harness/index.js'
import { contextWithTools } from '../support/cordis.js'

const authority = { taskId: 'task-42', source: 'config', allowedPaths: ['src/**'] }
const giving = (taskId) => ({ kind: 'jira', resolve: async () => ({ ok: true, snapshot: { taskId, source: 'jira' } }) })

const start = process.cwd()
let scratch
beforeAll(() => {
  scratch = new Scratch()
  process.chdir(scratch.project().path)
})
afterAll(() => {
  process.chdir(start)
  scratch.remove()
})

async function mount(config, guardConfig) {
  const { ctx, call } = await contextWithTools(['write', 'lookup'])
  const governance = await ctx.plugin(governanceRow, config)
  await Promise.all([ctx.plugin(evidenceRow), ctx.plugin(toolsRow)])
  const guard = await ctx.plugin(guardRow, guardConfig)
  return { ctx, rows: { governance, guard }, call, write: (path) => call('write', { file_path: path, content: '' }) }
}

test('the guard enforces always, until it is unloaded', async () => {
  const { rows, write } = await mount()

  expect(await write('src/a.js')).toContain('GOVERNANCE_DENY_NO_AUTHORITY: write')
  await rows.guard.dispose()
  expect(await write('src/a.js')).toBe('ran')
})

test('readOnlyTools extends the list, and a bad key is named', async () => {
  const { call, write } = await mount(undefined, { readOnlyTools: ['lookup'] })

  expect([await call('lookup'), await write('a.js')]).toEqual(['ran', expect.stringContaining('NO_AUTHORITY')])
  await expect(mount(undefined, { enforced: 'always' })).rejects.toThrow('enforced: is not a known key')
  await expect(mount({ authorty: authority })).rejects.toThrow('authorty: is not a known key')
})

test("the service, the tools and the guard share one state, which is the context's own", async () => {
  const { ctx, call, write } = await mount({ authority })
  ctx.governance.apply('ADMIT_TASK')
  await call('governance_transition', { action: 'RUN' })

  expect(ctx.governance.snapshot()).toEqual({
    state: 'RUNNING',
    lastResult: transition('TASK_ADMITTED', 'RUN'),
    authority: { ...authority, protectedBranches: ['main'] },
  })
  expect([await write('src/a.js'), await write('a.js')]).toEqual(['ran', expect.stringContaining('OUT_OF_SCOPE')])
  expect(ctx.governance.snapshot({ id: 'other', header: { cwd: scratch.home } }).state).toBe('AUTHORITY_OBSERVED')
  expect((await mount({ authority })).ctx.governance.snapshot().state).toBe('AUTHORITY_OBSERVED')
})

test.each([[['ADMIT_TASK', 'RUN', 'BLOCK', 'SUBMIT_REVIEW']], [['ADMIT_TASK', 'RUN', 'COMPLETE', 'SUBMIT_REVIEW']]])(
  'along %j, no illegal action changes the stored state',
  async (path) => {
    const { governance } = (await mount({ authority })).ctx
    for (const next of [...path, undefined]) {
      const { state } = governance.snapshot()
      for (const action of LIFECYCLE_ACTIONS.filter((action) => !nextState(state, action))) {
        expect(governance.apply(action).error.code).toBe('INVALID_TRANSITION')
        expect(governance.snapshot().state).toBe(state)
      }
      if (next) expect(await governance.applyAsync(next)).toEqual(transition(state, next))
    }
  },
)

test('only a provider gives an authority, and the first is never replaced', async () => {
  const { governance } = (await mount()).ctx

  expect(governance.apply('OBSERVE_AUTHORITY').ok).toBe(false)
  expect((await governance.observeAuthority()).error.code).toBe('AUTHORITY_UNAVAILABLE')
  expect(governance.acceptedAuthority()).toBeNull()
  const results = await Promise.all(['first', 'second'].map((id) => governance.observeAuthority(giving(id))))
  expect(results.map(({ ok }) => ok)).toEqual([true, false])
  expect(governance.acceptedAuthority().taskId).toBe('first')
})

test('a provider that hangs, is aborted or throws counts as a task, and admits nothing', async () => {
  const { ctx, write } = await mount(undefined, { enforce: 'when-tasked' })
  expect(await write('a.js')).toBe('ran')

  const abort = new AbortController()
  const late = Promise.withResolvers()
  const observed = ctx.governance.observeAuthority({ kind: 'jira', resolve: () => late.promise }, abort)
  expect(await write('a.js')).toMatch(/NO_AUTHORITY.*has not answered yet/)
  abort.abort()
  late.resolve(giving('late').resolve())
  expect((await observed).ok).toBe(false)

  await ctx.governance.observeAuthority({ kind: 'jira', resolve: () => Promise.reject(new Error('token hunter2')) })
  expect(await write('a.js')).toMatch(/NO_AUTHORITY.*threw/)
  expect(ctx.governance.snapshot().state).toBe('UNINITIALIZED')
  expect(ctx.governanceEvidence.project().map(({ data }) => data.message)).toEqual([
    'the observation was cancelled',
    'the provider threw an error',
  ])
})

test('evidence is kept once, with known fields only, and moves nothing', async () => {
  const { governance, governanceEvidence: evidence } = (await mount({ authority })).ctx
  const session = { id: 'session', header: { cwd: process.cwd() } }
  const error = { code: 'INVALID_AUTHORITY', field: 'taskId', message: 'Blank.' }

  evidence.recordAuthorityObserved(session, governance.acceptedAuthority())
  evidence.recordLifecycleTransition(session, governance.apply('ADMIT_TASK'))
  evidence.recordAuthorityResult(session, { ok: false, error: { ...error, payload: 'raw' } }, 'jira')
  evidence.recordLifecycleTransition(session, transition('TASK_ADMITTED', 'RUN'))
  await evidence.flush(session)

  expect(evidence.project(session).map(({ type, data }) => [type, data])).toEqual([
    ['governance/authority-observed', { schemaVersion: 1, authority: governance.acceptedAuthority() }],
    ['governance/lifecycle-transition', { schemaVersion: 1, ...transition('AUTHORITY_OBSERVED', 'ADMIT_TASK') }],
    ['governance/authority-rejected', { schemaVersion: 1, providerKind: 'jira', ...error }],
    ['governance/lifecycle-transition', { schemaVersion: 1, ...transition('TASK_ADMITTED', 'RUN') }],
  ])
  expect(governance.snapshot().state).toBe('TASK_ADMITTED')
  const forged = { ok: true, from: 'REVIEW_PENDING', action: 'RUN', to: 'RUNNING' }
  expect(() => evidence.recordLifecycleTransition(session, forged)).toThrow('not the result of a transition')
  expect(() => evidence.recordAuthorityObserved(session, { taskId: 'x' })).toThrow('source: is required')
  expect(() => evidence.recordAuthorityRejected(session, { code: 'OTHER', message: 'x' })).toThrow('needs a message')
})
