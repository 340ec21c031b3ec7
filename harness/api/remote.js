// DSH Web's API on 0.2.1: a login, named arguments, and streams that the client opens on one socket.
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { rpc } from './rpc.js'

/** @import { Api } from '../web.js' */

/** @implements {Api} */
export class RemoteApi {
  /** @param {string} address with its token, which is exchanged for a cookie */
  static async logIn(address) {
    const [cookie = ''] = (await fetch(address, { redirect: 'manual' })).headers.getSetCookie()
    return new RemoteApi(new URL(address).origin, cookie.replace(/;.*/, ''))
  }

  /**
   * @param {string} url
   * @param {string} cookie
   */
  constructor(url, cookie) {
    this.url = url
    this.headers = { cookie }
  }

  /**
   * @param {string} method
   * @param {object} args
   */
  call(method, args) {
    return rpc(this, method, { args })
  }

  /** @type {Api['createSession']} */
  async createSession(path, agentPreset) {
    const { workspace } = await this.call('workspace/create', { request: { path } })
    return (await this.call('session/create', { request: { workspaceId: workspace.workspaceId, agentPreset } })).sessionId
  }

  /** @type {Api['prompt']} */
  prompt(sessionId, text) {
    const request = { requestId: randomUUID(), sessionId, mode: 'queue', content: [{ type: 'text', text }] }
    return this.call('session/prompt', { request })
  }

  /** @type {Api['cancel']} */
  cancel = (sessionId) => this.call('session/cancel', { request: { sessionId } })

  /** @type {Api['archive']} */
  archive = (sessionId) => this.call('workspace/archiveSession', { request: { sessionId, stopActivity: true } })

  /** @type {Api['fork']} */
  fork = (sessionId) => this.call('session/fork', { request: { sessionId } })

  /** @type {Api['pathOf']} */
  pathOf = ({ channel, name }) => `/api${channel}/${name}`

  /** @type {Api['changeSettings']} */
  changeSettings = (ns, patch) => this.call('settings/update', { ns, patch })

  /** @type {Api['command']} */
  command = (agentId, line) => this.call('commands/execute', { agentId, line, submittedAttachments: [] })

  /** @type {Api['watch']} */
  async watch(sessionId, { onCard, onEvent }) {
    const socket = new WebSocket(`${this.url.replace('http', 'ws')}/api/remote.mux`, /** @type {any} */ ({ headers: this.headers }))
    await once(socket, 'open')

    const ready = openStream(socket, '$events', {}, ({ type, event, eventId, agentId, request }) => {
      if (type !== 'waterfall' || event !== 'approval/request' || agentId !== sessionId) return
      onCard({ sessionId, ...request }, async (value) => {
        const { clientId } = await ready
        await this.call('$events/result', { clientId, eventId, outcome: { kind: 'result', value } })
      })
    })
    const request = { address: { kind: 'session', sessionId } }
    const following = openStream(socket, 'session/follow', { request }, ({ event }) => event && onEvent(event))
    await Promise.all([ready, following])
    return () => socket.close()
  }
}

/**
 * @param {WebSocket} socket
 * @param {string} endpoint
 * @param {object} args
 * @param {(item: any) => void} onItem
 * @returns {Promise<any>} the first item
 */
function openStream(socket, endpoint, args, onItem) {
  return new Promise((resolve, reject) => {
    socket.addEventListener('message', ({ data }) => {
      const { type, streamId, value, error } = JSON.parse(data)
      if (streamId !== endpoint) return
      if (type !== 'item') return reject(new Error(`${endpoint} ended: ${JSON.stringify(error)}`))
      resolve(value)
      onItem(value)
    })
    socket.send(JSON.stringify({ type: 'open', streamId: endpoint, endpoint, payload: { args } }))
  })
}
