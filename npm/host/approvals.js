// Connects gate 2 to DSH's approval requests.
import { withdrawal } from './freeze.js'
import { contained, messageOf, warn } from './process.js'
import { latestUserMessage, sessionFacts } from './sessions.js'
import { snapshot } from './snapshots.js'

/** @import { ApprovalRequest, Context, Gates } from './types.js' */

/**
 * @param {Context} ctx
 * @param {Gates} gates
 */
export function answerApprovals(ctx, gates) {
  const { engine, notifier, questions } = gates

  /**
   * The engine's decision. If the engine asks for the classifier, this calls it and passes its reply on.
   * @param {ApprovalRequest} request
   * @param {number | undefined} held the call that is asking, if it can be narrowed
   */
  async function decide({ agent: { session }, callId, toolName, reason, signal }, held) {
    const facts = { call: callId, tool: toolName, reason, userMessage: latestUserMessage(session), held }
    const step = engine.request(facts, sessionFacts(ctx, session))
    if (step.kind !== 'classify') return step
    const reply = await gates.classify(step, signal)
    return signal?.aborted ? step : engine.classified(step.ticket, reply, sessionFacts(ctx, session))
  }

  ctx.on(
    'approval/request',
    async (request, next) => {
      const held = gates.sandbox.hold()
      const step = await decide(request, held?.id).catch(error => warn(ctx, `a check failed: ${messageOf(error)}`))
      if (step === undefined) return next()
      if (step.kind === 'allow') return 'allowed-once'
      if (step.kind === 'refuse') return 'unavailable'
      if (step.kind === 'narrow') {
        held?.narrow()
        return held ? 'allowed-once' : 'unavailable'
      }

      const showCard = () => Promise.race([next(), withdrawal(ctx, engine, step.ticket, request)])
      const session = contained(ctx, 'a card has no time limit', () => sessionFacts(ctx, request.agent.session))
      if (session) notifier.asked(step.ticket, session)
      const answer = await questions.ask(step.ticket, request, showCard, session ? engine.askTimeoutMs(session) : null)
      const waited = engine.executionOf(step.ticket)
      if (waited !== null) {
        const saving = snapshot(engine, waited, 'answered', () => sessionFacts(ctx, request.agent.session))
        await saving.catch(error => warn(ctx, `a snapshot was not taken: ${messageOf(error)}`))
      }
      const outcome = contained(ctx, 'an answer was dropped', () =>
        engine.answered(step.ticket, answer, sessionFacts(ctx, request.agent.session)),
      )
      return outcome ?? 'unavailable'
    },
    { prepend: true },
  )
}
