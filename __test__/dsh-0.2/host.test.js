// What DSH 0.2.1 has and 0.1.0 lacks: a login, its own Auto, a working directory and more tools.
import { join } from 'node:path'
import { CARD_ENDPOINT, GRANT_ENDPOINT } from '../../npm/protocol.js'
import { allows, bash, escalated, subagent, tool } from '../../harness/index.js'
import { decisions, sharedHost } from '../support/hosts.js'
import { bookOf, denials, LIMITS, taskProject } from '../support/tasks.js'
import { hardReset, homeDelete, unknownWork } from '../support/work.js'

const host = sharedHost([{ insert: [{ id: 'auto-review', name: '@deepseek-ai/dsh-experimental-auto-review' }] }])

test.each([CARD_ENDPOINT, GRANT_ENDPOINT])('$name is served behind the login, and nowhere else', async (endpoint) => {
  const { url, headers, pathOf } = host.web.api
  const post = (body, headers, path = pathOf(endpoint)) => fetch(url + path, { method: 'POST', body, headers })
  const request = JSON.stringify({ rpcId: 'one', payload: {} })

  expect((await post(request)).status).toBe(401)
  expect((await post(request, headers, `${endpoint.channel}/${endpoint.name}`)).ok).toBe(false)
  expect(await (await post(request, headers)).json()).toMatchObject({ rpcId: 'one', result: { ok: true } })
  for (const body of ['', '{', 'null', '{"payload":1}']) {
    expect((await (await post(body, headers)).json()).result.ok).toBe(false)
  }
})

describe("DSH's own Auto, with a reviewer that allows everything", () => {
  test('danger goes to the person and into the audit, and the rest is left to DSH', async () => {
    const session = await host.web.session({ preset: 'auto' })
    const works = [homeDelete, unknownWork].map((work) => work(session.project))
    const { cards, steps } = await session.play(works.map(({ call }) => call))

    expect([cards.length, ...works.map((work) => work.ran())]).toEqual([1, false, true])
    expect(decisions(host.dsh, steps)).toEqual(['asked by rule', 'rejected by person'])
    expect(await session.command('/warrant')).toMatch(/Dangerous calls: working.*Auto tier: off. DSH's own Auto is on/s)
  })

  test("the person's yes lets it run, and a child agent is denied", async () => {
    const session = await host.web.session({ preset: 'auto' })
    const [own, childs] = [hardReset(session.project), homeDelete(session.project)]
    const { steps } = await session.play([own.call, subagent('Tidy up.', [childs.call])], { person: allows })

    expect([own.ran(), childs.ran()]).toEqual([true, false])
    expect(decisions(host.dsh, steps[1].child)).toEqual(['denied by rule'])
  })
})

test('a relative path starts where the session has moved to', async () => {
  const session = await host.web.session()
  const call = escalated(bash('touch pre-commit'))
  const moved = tool('working_directory', { cd: join(session.project.path, '.git/hooks') })
  const { steps } = await session.play([call, moved, call])

  expect(decisions(host.dsh, steps)).toEqual(['allowed by rule', 'asked by rule', 'rejected by person'])
})

test('tools that change nothing run before a task does', async () => {
  const project = taskProject(host.dsh)
  bookOf(host.dsh, project).start({ ...LIMITS, source: 'cli' })
  const calls = [tool('working_directory', {}), tool('present', { files: [{ path: 'README.md' }] }), bash('touch a')]
  const turn = await (await host.web.session({ project })).play(calls)

  expect(denials(turn)).toEqual([null, null, 'NOT_RUNNING'])
})
