// A user who is away: cards that time out, and a webhook on loopback that hears of them.
import { EventEmitter, once } from 'node:events'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { readAudit } from '../../harness/audit.js'
import { bash, escalated, waits } from '../../harness/index.js'
import { decisions, hostPerTest, sharedHost } from '../support/hosts.js'
import { homeDelete, routineWork, unknownWork } from '../support/work.js'

const heard = new EventEmitter()
let posts, respond
const server = createServer(async (request, response) => {
  const post = await json(request)
  posts.push(post)
  heard.emit(post.event)
  respond(response)
})
await once(server.listen(0, '127.0.0.1'), 'listening')
const notify = `http://127.0.0.1:${server.address().port}/private-topic`

beforeEach(() => {
  posts = []
  respond = (response) => response.end()
})
afterAll(() => server.close().closeAllConnections())

describe('in DSH Web', () => {
  const host = sharedHost([{ id: 'warrant', config: { notify, askTimeoutMs: 1500, auditMaxDays: 90 } }])

  test('a card that waits is posted and times out, and a hook that never answers delays nothing', async () => {
    respond = () => {}
    const session = await host.web.session()
    const [work, after] = [homeDelete(session.project), routineWork(session.project)]
    const ended = once(heard, 'refused')
    const { steps } = await session.play([work.call, after.call], { person: waits })
    await ended

    expect([work.ran(), after.ran()]).toEqual([false, true])
    expect(steps[0].result).toMatch(/^Error: Nobody answered in time/)
    expect(steps[0].result).not.toContain('rejected')
    expect(posts).toMatchObject([
      { event: 'waiting', session: session.id, timeoutMs: 1500, calls: [{ rules: ['delete.outside'], command: null }] },
      { event: 'refused', workspace: session.project.path, count: 1, calls: [{ outcome: 'timed-out' }] },
    ])
    expect(JSON.stringify(posts)).not.toContain('papers')
    expect(host.web.output).not.toContain('webhook failed')
  })

  test('a failing hook is logged, and its address is in neither the log nor the audit', async () => {
    respond = (response) => response.writeHead(500).end(notify)
    const session = await host.web.session()
    await session.play([bash(`${homeDelete(session.project).call.arguments.command} # ${notify}`)])
    while (!host.web.output.includes('the notify webhook failed: it answered with the status 500.')) await sleep(20)

    expect(host.web.output + JSON.stringify(readAudit(host.dsh.scratch.dshHome))).not.toContain('private-topic')
  })
})

describe('headless', () => {
  const newDsh = hostPerTest()

  test('under a long prompt routine work goes on, a refusal says why, and DSH exits although the hook hangs', async () => {
    respond = () => {}
    const dsh = newDsh()
    await dsh.addCheckout('headless')
    dsh.patch('headless', [{ id: 'warrant', config: { notify: { url: notify, commands: true } } }])
    const project = dsh.scratch.project()
    const calls = [routineWork, unknownWork].map((work) => escalated(work(project).call))
    const { steps } = await dsh.headless(project, calls, { prompt: 'x'.repeat(2664) })

    expect(decisions(dsh, steps)).toEqual(['allowed by rule', 'asked by rule', 'unavailable'])
    expect(steps[1].result).toMatch(/^Error: Nobody can be asked.*message is too long/)
    expect(posts).toMatchObject([{ event: 'refused', calls: [{ command: 'node job.cjs', cause: 'long-message' }] }])
  })

  test('an https hook is reached through the proxy, and a proxy that refuses is named', async () => {
    const tunnels = []
    server.once('connect', ({ url }, socket) => {
      tunnels.push(url)
      socket.end('HTTP/1.1 403 Forbidden\r\n\r\n')
    })
    const dsh = newDsh()
    await dsh.addCheckout('headless')
    dsh.patch('headless', [{ id: 'warrant', config: { notify: 'https://hook.invalid/private-topic' } }])
    dsh.scratch.env.HTTPS_PROXY = new URL(notify).origin
    const project = dsh.scratch.project()
    const { stderr } = await dsh.headless(project, [homeDelete(project).call])

    expect(tunnels).toEqual(['hook.invalid:443'])
    expect(stderr).toContain('the notify webhook failed: it could not be reached through the proxy in')
  })
})
