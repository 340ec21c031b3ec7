// Shapes that no known DSH has. None allows anything, and none throws into the host.
import { setTimeout as sleep } from 'node:timers/promises'
import z from '@deepseek-ai/schemastery'
import { jest } from '@jest/globals'
import { liveSettings } from '../../npm/host/settings.js'
import autoApproveRow from '../../npm/rows/auto-approve.js'
import turnApprovalRow from '../../npm/rows/turn-approval.js'
import warrantRow from '../../npm/rows/warrant.js'
import { Scratch } from '../../harness/index.js'
import { contextWithTools } from '../support/cordis.js'

const ODD = [undefined, null, 7, 'text', [], {}, { agent: {} }, { agent: { session: { id: 7 } } }, { type: 'turn/start' }]
const PAIRS = ODD.flatMap((first) => ODD.map((second) => [first, second]))

const scratch = new Scratch()
let stderr
beforeEach(() => (stderr = jest.spyOn(process.stderr, 'write').mockReturnValue(true)))
afterEach(() => stderr.mockRestore())
afterAll(() => scratch.remove())

async function mount() {
  const host = await contextWithTools(['bash'])
  host.ctx.provide('dshHomePath', () => scratch.dshHome)
  for (const row of [warrantRow, autoApproveRow, turnApprovalRow]) await host.ctx.plugin(row, {})
  while (stderr.mock.calls.length === 0) await sleep(1)
  return host
}

test('each service that is missing gets one line', async () => {
  await mount()

  const services = stderr.mock.calls.map(([line]) => /`(\w+)` service is missing/.exec(line)[1])
  expect(services).toEqual(['permissionPresets', 'approval', 'llm', 'commands', 'skills'])
})

test('an odd event or result is dropped, and the gates go on', async () => {
  const { ctx, call } = await mount()
  for (const name of ['session/event', 'session/disposed', 'agent/disposed', 'tools/result']) {
    for (const pair of PAIRS) ctx.emit(name, ...pair)
  }
  for (const pair of PAIRS) {
    const theirs = { kind: 'accept' }
    expect(await ctx.waterfall('tools/post-execute', ...pair, async () => theirs)).toBe(theirs)
  }

  expect(await call('bash', { command: 'git status' })).toBe('ran')
  expect(await call('bash', { command: 'git push --force origin main' })).toContain('dsh-warrant')
})

test('an odd call is denied, and an odd request is left to the person', async () => {
  const { ctx } = await mount()
  for (const odd of ODD) {
    expect((await ctx.waterfall('tools/pre-execute', odd, async () => ({ kind: 'allow' }))).kind).toBe('deny')
    expect(await ctx.waterfall('approval/request', odd, async () => 'rejected')).toBe('rejected')
  }
})

test("another plugin's answer of a later kind is passed on", async () => {
  const { ctx } = await mount()
  const execution = { name: 'bash', callId: 'call', arguments: { command: 'git status' } }
  for (const theirs of [{ kind: 'cancel' }, { kind: 'ask', displayReason: { en: 'Why.' } }, undefined]) {
    expect(await ctx.waterfall('tools/pre-execute', execution, async () => theirs)).toBe(theirs)
  }
})

test('a call is denied if a service that tells of its session throws', async () => {
  const { ctx, call } = await mount()
  ctx.provide('sandboxPolicy', { resolveFor: () => ({}) })

  expect(await call('bash', { command: 'git status' })).toContain('cannot read what this version of DSH says')
})

test('settings that the host edits in place are followed, and a bad edit is only logged', async () => {
  const { ctx } = await contextWithTools([])
  const settings = liveSettings('example', { limit: z.natural().default(1), label: z.string() })
  const seen = []
  const listener = (values) => {
    if (values.limit > 5) throw new Error('too high')
    seen.push(values)
  }
  let limit = 2
  const config = { ...settings.Config({ label: 'one' }), limit: { get: () => limit } }
  await ctx.plugin({ apply: (row) => settings.follow(row, config, listener) })
  for (limit of [3, 6]) ctx.emit('loader/volatile-update')

  expect(seen).toEqual([2, 3].map((limit) => ({ limit, label: 'one' })))
  expect(stderr.mock.calls.join()).toContain('the settings of example were not applied: too high')
})
