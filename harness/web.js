/** @import { Dsh, Script, Turn } from './dsh.js' */
/** @import { Process } from './process.js' */
/** @import { Project } from './scratch.js' */

/**
 * @typedef {{ sessionId: string, toolName: string, callId?: string, reason?: string }} Card
 * @typedef {(card: Card) => 'allowed-once' | 'rejected' | Promise<'allowed-once' | 'rejected'>} Person
 *
 * @typedef {object} Api What the page does, in the way of one version of DSH.
 * @property {string} url
 * @property {Record<string, string>} headers the login
 * @property {(path: string, agentPreset?: string) => Promise<string>} createSession
 * @property {(sessionId: string, text: string) => Promise<unknown>} prompt
 * @property {(sessionId: string) => Promise<unknown>} cancel
 * @property {(sessionId: string) => Promise<unknown>} archive
 * @property {(sessionId: string) => Promise<{ sessionId: string }>} fork
 * @property {(endpoint: { channel: string, name: string }) => string} pathOf where the plugin serves one
 * @property {(row: string, keys: object) => Promise<unknown>} changeSettings
 * @property {(sessionId: string, line: string) => Promise<any>} command
 * @property {(sessionId: string, watcher: Watcher) => Promise<() => void>} watch resolves, once it listens, to what stops it
 *
 * @typedef {{ onCard(card: Card, answer: (outcome: string) => Promise<void>): void, onEvent(event: SessionEvent): void }} Watcher
 * @typedef {{ type: string, data: any }} SessionEvent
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
   * @param {string} address as DSH printed it, with any token
   * @param {Api} api
   */
  constructor(dsh, process, address, api) {
    this.dsh = dsh
    this.address = address
    this.api = api
    this.url = api.url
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
   * @param {string} [options.agentPreset] such as `minimal`, or `code` for Code Mode
   */
  async session({ project = this.dsh.scratch.project(), preset, agentPreset } = {}) {
    const hostsName = agentPreset === 'code' ? this.dsh.version.codeMode : agentPreset
    const session = new Session(this, await this.api.createSession(project.path, hostsName), project)
    if (preset) await session.command(`/permission ${preset}`)
    return session
  }

  /**
   * Sends a message, and has the person answer each card until the turn ends.
   *
   * @param {string} sessionId
   * @param {string} text
   * @param {Person} person
   * @returns {Promise<SessionEvent[]>} what DSH logged meanwhile
   */
  async runTurn(sessionId, text, person) {
    /** @type {SessionEvent[]} */
    const events = []
    /** @type {PromiseWithResolvers<void>} */
    const turn = Promise.withResolvers()
    const stop = await this.api.watch(sessionId, {
      onCard: (card, answer) => void Promise.resolve(card).then(person).then(answer).catch(turn.reject),
      onEvent(event) {
        events.push(event)
        if (event.type === 'turn/end') turn.resolve()
      },
    })
    this.#process.failure().then(turn.reject, turn.reject)
    this.api.prompt(sessionId, text).catch(turn.reject)
    await turn.promise.finally(stop)
    return events
  }

  ended() {
    return this.#process.exited
  }

  stop() {
    return this.#process.stop()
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
   * @returns {Promise<Turn & { cards: Card[], events: SessionEvent[] }>}
   */
  async play(calls, { person = rejects, ...script } = {}) {
    /** @type {Card[]} */
    const cards = []
    /** @type {SessionEvent[]} */
    let events = []
    const turn = await this.#web.dsh.play(calls, script, async (prompt) => {
      events = await this.#web.runTurn(this.id, prompt, (card) => {
        cards.push(card)
        return person(card)
      })
    })
    return { ...turn, cards, events }
  }

  cancel() {
    return this.#web.api.cancel(this.id)
  }

  /**
   * @param {string} line a slash command
   * @returns {Promise<string>} its reply
   */
  async command(line) {
    const reply = await this.#web.api.command(this.id, line)
    if (reply?.result.kind !== 'success') throw new Error(`${line} failed: ${JSON.stringify(reply)}`)
    return reply.result.text
  }
}
