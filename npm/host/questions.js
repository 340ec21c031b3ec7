// The approval requests that are before the person, and the two ways to settle one that DSH's card does not have:
// a task grant and the time limit.
import { unlessAborted } from './abort.js'

/** @import { ApprovalRequest, Question } from './types.js' */
/** @import { CardAddress } from '../protocol.js' */

export class Questions {
  /** @type {Set<Question>} */
  #open = new Set()

  /**
   * Always yields an outcome, so that every question in the audit gets its answer.
   * @param {number} ticket
   * @param {ApprovalRequest} request
   * @param {() => Promise<string>} showCard
   * @param {number | null} timeoutMs null waits for ever
   */
  async ask(ticket, request, showCard, timeoutMs) {
    const { signal } = request
    const card = new AbortController()
    /** @type {PromiseWithResolvers<string>} */
    const { promise: settled, resolve: settle } = Promise.withResolvers()
    const timer = timeoutMs ? setTimeout(settle, timeoutMs, 'timed-out') : undefined
    const deadline = timeoutMs ? performance.now() + timeoutMs : undefined
    /** @type {Question} */
    const question = { id: crypto.randomUUID(), ticket, request, deadline, allow: () => settle('allowed-once') }
    this.#open.add(question)
    try {
      signal?.throwIfAborted()
      // DSH Web takes a card down only when it is answered or the request's signal aborts, and `next` takes no
      // arguments. The approval service has already read the turn's own signal, so the turn is not affected.
      Reflect.set(request, 'signal', signal ? AbortSignal.any([signal, card.signal]) : card.signal)
      return String(await unlessAborted(Promise.race([settled, showCard()]), signal))
    } catch {
      return signal?.aborted ? 'cancelled' : 'unavailable'
    } finally {
      this.#open.delete(question)
      clearTimeout(timer)
      card.abort()
      Reflect.set(request, 'signal', signal)
    }
  }

  /**
   * The question that a card stands for. A model may repeat call ids, and of two that look alike neither is given.
   * @param {Partial<Record<keyof CardAddress, unknown>>} address
   */
  behind({ sessionId, callId, toolName, reason }) {
    const [question, lookalike] = [...this.#open].filter(
      ({ request: it }) =>
        it.agent.session.id === sessionId && it.callId === callId && it.toolName === toolName && it.reason === reason,
    )
    return lookalike ? undefined : question
  }

  /** @param {unknown} id */
  withId(id) {
    return [...this.#open].find(question => question.id === id)
  }

  /** @param {number[]} tickets that the engine has allowed and recorded */
  allow(tickets) {
    for (const question of this.#open) if (tickets.includes(question.ticket)) question.allow()
  }
}
