// DSH Web's API on 0.1.0: no login, and one stream with every session's events and cards.
import { once } from 'node:events'
import { post, rpc } from './rpc.js'

/** @import { Api } from '../web.js' */

/** @implements {Api} */
export class EventMuxApi {
  /** @type {Record<string, string>} */
  headers = {}

  /** @param {string} url */
  constructor(url) {
    this.url = url
  }

  /** @type {Api['createSession']} */
  async createSession(path, agentPreset) {
    const { workspace } = await rpc(this, 'workspace.create', { path })
    return (await rpc(this, 'session.create', { workspaceId: workspace.workspaceId, agentPreset })).sessionId
  }

  /** @type {Api['prompt']} */
  prompt = (sessionId, text) => rpc(this, 'session.prompt', { sessionId, mode: 'queue', content: [{ type: 'text', text }] })

  /** @type {Api['cancel']} */
  cancel = (sessionId) => rpc(this, 'session.cancel', { sessionId })

  /** @type {Api['archive']} */
  archive = (sessionId) => rpc(this, 'workspace.archiveSession', { sessionId })

  /** @type {Api['fork']} */
  fork = (sessionId) => rpc(this, 'session.fork', { sessionId })

  /** @type {Api['pathOf']} */
  pathOf = ({ channel, name }) => `${channel}/${name}`

  /** @type {Api['changeSettings']} */
  changeSettings = (ns, patch) => rpc(this, 'settings.update', { ns, patch })

  /** @type {Api['command']} */
  command = (agentId, line) => rpc(this, 'commands/execute', { args: { agentId, line, images: [] } })

  /** @type {Api['watch']} */
  async watch(sessionId, { onCard, onEvent }) {
    const socket = new WebSocket(`${this.url.replace('http', 'ws')}/api/events.mux`)
    socket.addEventListener('message', ({ data }) => {
      const { rpcId, payload } = JSON.parse(data)
      if (payload.sessionId !== sessionId) return
      if (payload.event) onEvent(payload.event)
      if (payload.type !== 'approval/requested') return
      onCard(payload, async (outcome) => {
        const result = { ok: true, value: { sessionId, approvalId: payload.approvalId, outcome } }
        const { accepted, reason } = await post(`${this.url}/api/respond`, { type: 'client-response', rpcId, result })
        if (!accepted) throw new Error(`DSH refused the answer to a card: ${reason}`)
      })
    })
    await once(socket, 'open')
    return () => socket.close()
  }
}
