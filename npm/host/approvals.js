// Connects gate 2 to DSH's approval requests.
import { unlessAborted } from './abort.js'
import { messageOf, warn } from './process.js'
import { latestUserMessage, sessionFacts } from './sessions.js'

/** @import { ApprovalRequest, Context, Gates } from './types.js' */

/**
 * @param {Context} ctx
 * @param {Gates} gates
 */
export function answerApprovals(ctx, gates) {
  const { engine, logWarnings } = gates

  /**
   * The engine's decision, after the classifier has had its turn if one is due.
   * @param {ApprovalRequest} request
   */
  async function decide({ agent: { session }, callId, toolName, reason, signal }) {
    const facts = () => ({ call: callId, tool: toolName, reason, userMessage: latestUserMessage(session) })
    const step = engine.request(facts(), sessionFacts(ctx, session))
    if (step.kind !== 'classify') return step
    const reply = await gates.classify(step, signal)
    return signal?.aborted ? step : engine.classified(step.ticket, reply, sessionFacts(ctx, session))
  }

  ctx.on(
    'approval/request',
    async (request, next) => {
      const { agent, signal } = request
      const step = await decide(request).catch(error => warn(ctx, `a check failed: ${messageOf(error)}`))
      logWarnings()
      if (step === undefined) return next()
      if (step.kind === 'allow') return 'allowed-once'

      const answer = await askPerson(next, signal)
      const outcome = engine.answered(step.ticket, answer, sessionFacts(ctx, agent.session))
      logWarnings()
      return outcome
    },
    { prepend: true },
  )
}

/**
 * Always yields an outcome, so that every question in the audit gets its answer.
 * @param {() => Promise<string>} ask
 * @param {AbortSignal | undefined} signal
 */
async function askPerson(ask, signal) {
  try {
    signal?.throwIfAborted()
    return String(await unlessAborted(Promise.resolve(ask()), signal))
  } catch {
    return signal?.aborted ? 'cancelled' : 'unavailable'
  }
}
