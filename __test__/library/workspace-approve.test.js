// `ctx.workspaceApprove` on a bare cordis context: its shapes, its ledger and bad input.
import { existsSync, readFileSync, realpathSync } from 'node:fs'
import { join } from 'node:path'
import row from '../../npm/rows/workspace-approve.js'
import { Scratch } from '../../harness/index.js'
import { dshScript } from '../../harness/pinned.js'

const { createRequire } = process.getBuiltinModule('node:module')
const { Context } = createRequire(realpathSync(dshScript))('@deepseek-ai/cordis')

const candidate = { path: '/a', fingerprint: 'f', version: '1', constraints: ['c'], summary: 's' }

let scratch
beforeEach(() => (scratch = new Scratch()))
afterEach(() => scratch.remove())

async function mount(config) {
  const [ctx, logFile] = [new Context(), join(scratch.root, 'logs/ledger')]
  ctx.provide('dshHomePath', () => scratch.dshHome)
  await ctx.plugin(row, { enabled: true, logFile, ...config })
  const lines = () => readFileSync(logFile, 'utf8').trimEnd().split('\n')
  const ledger = () => lines().map((line) => /^\[\d{4}-\d\d-\d\dT[\d:]{8}\.\d{3}Z\] (.*)$/.exec(line)[1])
  return { ctx, service: ctx.workspaceApprove, ledger }
}

test('each call gives its shape and its line', async () => {
  const { service, ledger } = await mount({ maxBindings: 2 })
  expect(service.check(candidate)).toEqual({ bound: false, decision: 'unbound', reason: 'no approval for this exact candidate' })
  expect(service.bind(candidate)).toEqual({ ...candidate, id: 'ap-1', sequence: 1, decision: 'pending' })
  expect(service.check(candidate).reason).toBe('binding ap-1 is not approved')
  expect(service.approve('ap-1', '', ['c'])).toMatchObject({ decision: 'approved', committedBy: 'unknown' })
  expect(service.check({ ...candidate, version: '2' }).reason).toBe('candidate changed after the approval')
  service.deny('ap-1', 'reviewer')
  service.revoke('ap-1', 'reviewer')
  service.approve(service.bind(candidate).id, 'reviewer', ['d'])
  service.deny(service.bind(candidate).id, 'reviewer')
  expect(service.approve('ap-9', 'reviewer')).toBeUndefined()

  expect(service.bindings().map(({ id }) => id)).toEqual(['ap-3', 'ap-2'])
  expect([service.statistics(), service.binding('ap-1').decision]).toEqual([{ bindings: 2, byId: 3, sequence: 3 }, 'revoked'])
  expect(ledger()).toEqual([
    'activated (domain=workspace_approve)',
    'checked /a (unbound)',
    'bound ap-1 /a fingerprint f',
    'checked /a (pending)',
    'decided ap-1 approved by unknown',
    'checked /a (stale)',
    'refused ap-1 (deny on approved)',
    'revoked ap-1 by reviewer',
    'bound ap-2 /a fingerprint f',
    'rejected ap-2 (constraints changed)',
    'bound ap-3 /a fingerprint f',
    'capped ap-1 (maxBindings 2)',
    'decided ap-3 denied by reviewer',
    'unknown ap-9',
  ])
})

test('wrong types are rejected with their line, and a newline forges none', async () => {
  const { service, ledger } = await mount()
  const throwing = Object.defineProperty({ ...candidate }, 'version', { get: () => JSON.parse('') })
  const bad = [undefined, { ...candidate, fingerprint: 7 }, throwing, { ...candidate, constraints: 'c' }]
  expect(bad.map((input) => service.bind(input).decision)).toEqual(bad.map(() => 'rejected'))
  expect([service.check({ ...candidate, path: 7 }).bound, service.binding(), service.revoke()]).toEqual([false, undefined, undefined])
  service.approve(service.bind({ ...candidate, path: '/a\nb' }).id, 'x\r\ny\u2028')

  expect(ledger().slice(1)).toEqual([
    'rejected  (candidate identity incomplete)',
    'rejected /a (candidate identity incomplete)',
    'rejected /a (candidate identity incomplete)',
    'rejected /a (no constraints)',
    'checked  (unbound)',
    'unknown null',
    'bound ap-5 /a\\nb fingerprint f',
    'decided ap-5 approved by x\\r\\ny\\u{2028}',
  ])
})

test('the listener writes nothing itself, never throws and ignores its own events', async () => {
  const { ctx, service, ledger } = await mount()
  const { id } = service.bind(candidate)
  ctx.emit('fs/observed', { displayPath: '/a' }, { kind: 'absent' }, service)
  expect(service.binding(id).decision).toBe('pending')

  ctx.emit('fs/observed', null, Symbol('no observation'))
  ctx.emit('fs/observed', { displayPath: '/a' }, { kind: 'absent' })
  expect(ledger()).toHaveLength(2)
  expect(service.approve(id, 'reviewer').decision).toBe('invalidated')
  expect(ledger().slice(2, 4)).toEqual(['failed unknown (malformed event)', 'invalidated ap-1 (version changed)'])
})

test('disabled, it has no listener and no store', async () => {
  const { ctx, service, ledger } = await mount({ enabled: false })
  const { id } = service.bind(candidate)
  ctx.emit('fs/observed', { displayPath: '/a' }, { kind: 'absent' })

  expect(service.approve(id, 'reviewer').decision).toBe('approved')
  expect([ledger()[0], existsSync(scratch.dshHome)]).toEqual(['disabled (enabled=false)', false])
})

test.each([
  [{ maxBindings: 0 }, 'maxBindings'],
  [{ protected: ['a'] }, 'protected: is not a known key'],
  [{ protect: ['a/['] }, 'protect'],
  [{ protect: ['a'] }, 'needs the warrant row'],
])('%j fails at load', async (config, cause) => {
  await expect(mount(config)).rejects.toThrow(cause)
})
