import { randomUUID } from 'node:crypto'
import { once } from 'node:events'

/** @import { Dsh, Script, Turn } from './dsh.js' */
/** @import { Process } from './process.js' */
/** @import { Project } from './scratch.js' */

/**
 * @typedef {{ sessionId: string, approvalId: string, toolName: string, callId?: string, reason?: string }} Card
 * @typedef {(card: Card) => 'allowed-once' | 'rejected' | Promise<'allowed-once' | 'rejected'>} Person
 * @typedef {{ rpcId: string, payload: any }} Frame
 */

/** @type {Person} */
export const allows = () => 'allowed-once'

/** @type {Person} */
export const rejects = () => 'rejected'

/** @type {Person} leaves each card to the page, or to nobody */
export const waits = () => new Promise(() => {})

/** A running DSH Web, driven through the RPC and the event stream that its page uses. */
export class Web {
  #process

  /**
   * @param {Dsh} dsh
   * @param {Process} process
   * @param {string} url
   */
  constructor(dsh, process, url) {
    this.dsh = dsh
    this.url = url
    this.#process = process
  }

  /** All that DSH has printed. */
  get output() {
    return this.#process.output
  }

  /**
   * @param {object} [options]
   * @param {Project} [options.project] by default a new one
   * @param {string} [options.preset] a permission preset; by default the one in the settings
   * @param {string} [options.agentPreset] such as `minimal` or `code`
   */
  async session({ project = this.dsh.scratch.project(), preset, agentPreset } = {}) {
    const { workspace } = await this.rpc('workspace.create', { path: project.path })
    const { sessionId } = await this.rpc('session.create', { workspaceId: workspace.workspaceId, agentPreset })
    const session = new Session(this, sessionId, project)
    if (preset) await session.command(`/permission ${preset}`)
    return session
  }

  /**
   * @param {string} method
   * @param {object} payload
   * @returns {Promise<any>}
   */
  async rpc(method, payload) {
    const { result } = await this.#post(method, { type: 'client-request', rpcId: randomUUID(), method, payload })
    if (!result.ok) throw new Error(`${method} failed: ${JSON.stringify(result.error)}`)
    return result.value
  }

  /**
   * Sends a message, and has the person answer each card until the turn ends.
   *
   * @param {string} sessionId
   * @param {string} text
   * @param {Person} person
   */
  async runTurn(sessionId, text, person) {
    const events = new WebSocket(`${this.url.replace('http', 'ws')}/api/events.mux`)
    await once(events, 'open')
    try {
      await new Promise((resolve, reject) => {
        events.addEventListener('message', ({ data }) => {
          const { rpcId, payload } = /** @type {Frame} */ (JSON.parse(data))
          if (payload.sessionId !== sessionId) return
          if (payload.type === 'approval/requested') this.#answer(rpcId, payload, person).catch(reject)
          if (payload.event?.type === 'turn/end') resolve(undefined)
        })
        this.#process.failure().then(reject, reject)
        this.rpc('session.prompt', { sessionId, mode: 'queue', content: [{ type: 'text', text }] }).catch(reject)
      })
    } finally {
      events.close()
    }
  }

  ended() {
    return this.#process.exited
  }

  stop() {
    return this.#process.stop()
  }

  /**
   * @param {string} rpcId
   * @param {Card} card
   * @param {Person} person
   */
  async #answer(rpcId, card, person) {
    const value = { sessionId: card.sessionId, approvalId: card.approvalId, outcome: await person(card) }
    const { accepted, reason } = await this.#post('respond', {
      type: 'client-response',
      rpcId,
      result: { ok: true, value },
    })
    if (!accepted) throw new Error(`DSH refused the answer to a card: ${reason}`)
  }

  /**
   * @param {string} path
   * @param {object} body
   * @returns {Promise<any>}
   */
  async #post(path, body) {
    const response = await fetch(`${this.url}/api/${path}`, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(body),
    })
    if (!response.ok) throw new Error(`${path} failed with ${response.status}: ${await response.text()}`)
    return response.json()
  }
}

export class Session {
  #web

  /**
   * @param {Web} web
   * @param {string} id
   * @param {Project} project
   */
  constructor(web, id, project) {
    this.#web = web
    this.id = id
    this.project = project
  }

  /**
   * Plays one turn. By default the classifier approves everything and the person rejects everything.
   *
   * @param {import('./calls.js').Call[]} calls
   * @param {Script & { person?: Person }} [options]
   * @returns {Promise<Turn & { cards: Card[] }>}
   */
  async play(calls, { person = rejects, ...script } = {}) {
    /** @type {Card[]} */
    const cards = []
    const turn = await this.#web.dsh.play(calls, script, (prompt) =>
      this.#web.runTurn(this.id, prompt, (card) => {
        cards.push(card)
        return person(card)
      }),
    )
    return { ...turn, cards }
  }

  cancel() {
    return this.#web.rpc('session.cancel', { sessionId: this.id })
  }

  /**
   * @param {string} line a slash command
   * @returns {Promise<string>} its reply
   */
  async command(line) {
    const reply = await this.#web.rpc('commands/execute', { args: { agentId: this.id, line, images: [] } })
    if (reply?.result.kind !== 'success') throw new Error(`${line} failed: ${JSON.stringify(reply)}`)
    return reply.result.text
  }
}
