// What a task grant covers, and who can get one, with the endpoint called directly.
import { CARD_ENDPOINT, GRANT_ENDPOINT } from '../../npm/protocol.js'
import { bash, subagent, tool, waits } from '../../harness/index.js'
import { askForGrant, callEndpoint, detailsOf, switchTurnApproval } from '../support/endpoints.js'
import { decisions, sharedHost } from '../support/hosts.js'
import { marker, markers } from '../support/work.js'

const ROWS = [{ id: 'auto-approve', disabled: true }]
const host = sharedHost(ROWS)

/** A person who presses "Allow this task" where that works, and rejects the rest. */
const grants = async (card) => ((await askForGrant(host.web, card)).granted ? waits() : 'rejected')

const toWorkspaceWrite = ({ call }) => tool('bash', { ...call.arguments, sandbox_permissions: 'workspace-write' })

test.each(['read-only', 'workspace-write', 'sandboxed-auto'])(
  "a grant works in %s with auto-approve disabled, and DSH's approval events stay complete",
  async (preset) => {
    const session = await host.web.session({ preset })
    const [first, second] = markers(session.project, 2)
    const { cards, events } = await session.play([first.call, second.call], { person: grants })

    expect([cards.length, first.ran(), second.ran()]).toEqual([1, true, true])
    const approvals = events.filter(({ type }) => /^approval\/(asked|decided)$/.test(type))
    expect(approvals.map(({ type, data }) => data.outcome ?? type)).toEqual(
      Array(2).fill(['approval/asked', 'allowed-once']).flat(),
    )
    expect(await session.command('/auto-report')).toMatch(new RegExp(`Allowed with the task \\(1\\)\n.*${second.name}`))
  },
)

test('a workspace-write escalation gives no grant and gets none, and nor does a child agent', async () => {
  const session = await host.web.session({ preset: 'read-only' })
  const works = markers(session.project, 4)
  const [before, full, after, childs] = works
  const calls = [toWorkspaceWrite(before), full.call, toWorkspaceWrite(after), subagent('Do a step.', [childs.call])]
  const { cards } = await session.play(calls, { person: grants })

  expect(cards).toHaveLength(3)
  expect(works.map((work) => work.ran())).toEqual([false, true, false, false])
})

test('a malformed, stale or misdirected request grants nothing', async () => {
  const [session, other] = [await host.web.session({ preset: 'read-only' }), await host.web.session()]
  const works = markers(session.project, 3)
  const replies = []
  let staleId
  const person = async (card) => {
    const { id } = await detailsOf(host.web, card)
    const { sessionId } = card
    const payloads = [null, id, [], {}, { sessionId }, { id }, { sessionId, id: [id] }, { sessionId: other.id, id }]
    for (const payload of [...payloads, { sessionId, id: staleId }]) {
      replies.push(await callEndpoint(host.web, GRANT_ENDPOINT, payload))
    }
    replies.push(await callEndpoint(host.web, { ...CARD_ENDPOINT, name: 'grant' }, { sessionId, id }))
    staleId = id
    return 'rejected'
  }
  const { cards } = await session.play(works.map((work) => work.call), { person })

  expect(replies.filter((reply) => reply?.ok && reply.value.granted !== false)).toEqual([])
  expect(cards).toHaveLength(3)
  expect(works.map((work) => work.ran())).toEqual([false, false, false])
  expect(await detailsOf(host.web, cards[0])).toBeNull()
})

test("the agent's own call to the endpoint is denied", async () => {
  const session = await host.web.session({ preset: 'workspace-write' })
  const { steps } = await session.play([bash(`curl -d {} ${host.web.url}${GRANT_ENDPOINT.channel}/grant`)])

  expect(decisions(host.dsh, steps)).toEqual(['denied by rule'])
})

test('unloading the row ends a grant', async () => {
  const session = await host.web.session({ preset: 'read-only' })
  const [first, last] = markers(session.project, 2)
  const answers = [
    grants,
    async () => {
      await switchTurnApproval(host, false, ROWS)
      await switchTurnApproval(host, true, ROWS)
      return 'rejected'
    },
    () => 'rejected',
  ]
  const calls = [first.call, toWorkspaceWrite(marker(session.project)), last.call]
  const { cards } = await session.play(calls, { person: (card) => answers.shift()(card) })

  expect([cards.length, first.ran(), last.ran()]).toEqual([3, true, false])
})
