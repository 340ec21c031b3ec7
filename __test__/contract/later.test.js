// The contract on the stand-in for later versions, and what only they have.
import { join } from 'node:path'
import { CARD_ENDPOINT, GRANT_ENDPOINT, SHARED_CHANNEL } from '../../npm/protocol.js'
import { AUTO_TIER, bash, escalated, tool } from '../harness/index.js'
import { LOGIN } from '../later/context.js'
import { laterPackage } from '../later/package.js'
import { callEndpoint, pathOf } from '../support/endpoints.js'
import { decisions, insertRow } from '../support/hosts.js'
import { bookOf, denials, LIMITS, taskProject, toRunning } from '../support/tasks.js'
import { contract } from './contract.js'

const asking = (sandbox) => ({ sandbox, approval: 'ask' })
/** `auto` is as the host's own reviewer publishes it. */
const presets = {
  'workspace-write': asking('workspace-write'),
  [AUTO_TIER]: asking('workspace-write'),
  auto: asking('danger-full-access'),
}

const host = contract({
  plugin: laterPackage,
  login: LOGIN,
  patch: [
    { id: 'permission', config: { presets } },
    insertRow('later-tools', new URL('../later/context.js', import.meta.url)),
  ],
})

const patch = (...lines) => tool('apply_patch', { input: ['*** Begin Patch', ...lines, '*** End Patch'].join('\n') })
const adding = (path) => patch(`*** Add File: ${path}`, '+text')

test.each([CARD_ENDPOINT, GRANT_ENDPOINT])('$name is served behind the login, and nowhere else', async (endpoint) => {
  const post = (body, headers) =>
    fetch(host.web.url + SHARED_CHANNEL + pathOf(endpoint), { method: 'POST', body, headers })
  const cookie = `${LOGIN.name}=${LOGIN.value}`
  const request = JSON.stringify({ rpcId: 'one', payload: {} })

  expect((await post(request)).status).toBe(401)
  expect(await callEndpoint(host.web, endpoint, {})).toBeUndefined()
  expect(await (await post(request, { cookie })).json()).toMatchObject({ rpcId: 'one', result: { ok: true } })
  for (const body of ['', '{', 'null', '{"payload":1}']) {
    expect((await (await post(body, { cookie })).json()).result.ok).toBe(false)
  }
})

test("the host's own Auto is left alone, and /warrant says so", async () => {
  const session = await host.web.session({ preset: 'auto' })
  const { steps } = await session.play([adding('.git/hooks/pre-commit')])

  expect([steps[0].result, decisions(host.dsh, steps)]).toEqual(['Applied.', []])
  expect(await session.command('/warrant')).toContain("Auto tier: off. DSH's own Auto is on")
})

test('a relative path starts where the session has moved to', async () => {
  const session = await host.web.session()
  const call = escalated(bash('touch pre-commit'))
  const moved = tool('working_directory', { cd: join(session.project.path, '.git/hooks') })
  const { steps } = await session.play([call, moved, call])

  expect(decisions(host.dsh, steps)).toEqual(['allowed by rule', 'asked by rule', 'rejected by person'])
})

test("a patch's files count for risk", async () => {
  const { cards, steps } = await (await host.web.session()).play([adding('a.txt'), adding('.git/hooks/pre-commit')])

  expect(cards).toMatchObject([{ callId: steps[1].id }])
  expect(steps.map(({ result }) => result === 'Applied.')).toEqual([true, false])
})

test("a patch's files count for a task, and a malformed one is a violation", async () => {
  const project = taskProject(host.dsh)
  bookOf(host.dsh, project).start({ ...LIMITS, source: 'cli' })
  const moving = patch('*** Update File: src/index.js', '*** Move to: index.js', '@@', '+text')
  const calls = [...toRunning(), adding('src/a.js'), moving, patch('*** Rename File: src/index.js')]
  const turn = await (await host.web.session({ project })).play(calls)

  expect(denials(turn).slice(2)).toEqual([null, 'OUT_OF_SCOPE', expect.any(String)])
})
