// Connects the engine's task grants to DSH's sessions and open requests.
import { sessionFacts } from './sessions.js'

/** @import { Context, Gates, Grants } from './types.js' */

/**
 * @param {Context} ctx
 * @param {Gates} gates
 * @returns {Grants}
 */
export function taskGrants(ctx, { engine, questions }) {
  return {
    enable() {
      engine.offerGrants(true)
      return () => engine.offerGrants(false)
    },

    // Granting and allowing the request are one step, so no failure can leave one done without the other.
    give(sessionId, id) {
      const session = typeof sessionId === 'string' ? ctx.get('sessions')?.get(sessionId) : undefined
      const question = questions.withId(id)
      if (!session || !question) return { granted: false, refusal: 'stale' }
      const { allowed, refusal } = engine.grant(question.ticket, sessionFacts(ctx, session))
      questions.allow(allowed)
      return refusal ? { granted: false, refusal } : { granted: true }
    },

    end: session => engine.endTurn(session),
  }
}
