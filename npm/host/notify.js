// Sends what the engine has for the `notify` webhook. No call, card or turn waits for it.
import { setTimeout as sleep } from 'node:timers/promises'
import { fetchThroughProxy, ProxyError } from '../proxy.js'
import { contained, listen, warn } from './process.js'
import { sessionFacts } from './sessions.js'

/** @import { Context } from './types.js' */
/** @import { Engine, Post, SessionFacts } from '../native/index.js' */

/** Where nobody can be asked, a question ends sooner than this, and no card ever waited. */
const CARD_WAIT_MS = 1000
const POST_TIMEOUT_MS = 10_000
/** A headless DSH exits as its turn ends. The post about that turn gets this long to leave. */
const EXIT_WAIT_MS = 2000

export class Notifier {
  #ctx
  #engine
  #unloaded = new AbortController()
  /** @type {Set<Promise<void>>} */
  #sending = new Set()
  /** @type {string | undefined} the last one, so that a failure that lasts is logged once */
  #failure

  /**
   * @param {Context} ctx
   * @param {Engine} engine
   */
  constructor(ctx, engine) {
    this.#ctx = ctx
    this.#engine = engine
    listen(ctx, 'session/event', (session, { type }) => {
      if (type === 'turn/end') this.#send(engine.closeTurn(sessionFacts(ctx, session)))
    })
    ctx.effect(() => async () => {
      await Promise.race([Promise.all(this.#sending), sleep(EXIT_WAIT_MS, undefined, { ref: false })])
      this.#unloaded.abort()
    })
  }

  /**
   * Tells of the request if it still waits in a moment.
   * @param {number} ticket
   * @param {SessionFacts} session
   */
  asked(ticket, session) {
    const tell = () => this.#send(this.#engine.waitingPost(ticket, session))
    setTimeout(() => contained(this.#ctx, 'a notification was not sent', tell), CARD_WAIT_MS).unref()
  }

  /** @param {Post | null} post */
  #send(post) {
    if (!post) return
    const sending = failureOf(post, this.#unloaded.signal).then(failure => {
      this.#sending.delete(sending)
      if (failure && failure !== this.#failure) warn(this.#ctx, `the notify webhook failed: ${failure}.`)
      this.#failure = failure
    })
    this.#sending.add(sending)
  }
}

/**
 * Sends a post, and never rejects. Of a failure it gives only a code, as a message or a reply may hold the address.
 * @param {Post} post
 * @param {AbortSignal} unloaded
 * @returns {Promise<string | undefined>}
 */
async function failureOf({ url, format, headers, body }, unloaded) {
  const timeout = AbortSignal.timeout(POST_TIMEOUT_MS)
  const signal = AbortSignal.any([unloaded, timeout])
  try {
    const send = new URL(url).protocol === 'https:' ? fetchThroughProxy : fetch
    const response = await send(url, { method: 'POST', headers, body, signal, redirect: 'manual' })
    if (response.ok && format === 'feishu') {
      // Feishu refuses a message with the status 200.
      const code = Number(Object(await response.json()).code)
      return code ? `Feishu answered with the code ${code}` : undefined
    }
    await response.body?.cancel()
    return response.ok ? undefined : `it answered with the status ${response.status}`
  } catch (error) {
    if (unloaded.aborted || timeout.aborted) return 'it did not answer in time'
    if (error instanceof ProxyError) return `it ${error.message}`
    const { name, cause } = Object(error)
    return cause?.code ?? name
  }
}
