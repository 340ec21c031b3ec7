// Connects gate 1 to the life of a tool call. A call whose shape cannot be read is denied.
import { deliverNotes } from './notes.js'
import { contained, listen, messageOf, warn } from './process.js'
import { sessionFacts, textOf } from './sessions.js'
import { snapshot, snapshotCalls } from './snapshots.js'

/** @import { Calls, Context, Execution, Session } from './types.js' */
/** @import { Engine, SessionFacts } from '../native/index.js' */

/** Enough of a result to hold the notice that a persistent shell was reset. */
const OUTPUT_TAIL_CHARS = 2000

const UNREADABLE =
  'dsh-warrant denied this call, because it cannot read what this version of DSH says of it. Stop, and tell the user.'

/**
 * @param {Context} ctx
 * @param {Engine} engine
 * @param {object} [options]
 * @param {(session?: Session) => SessionFacts} [options.readSession]
 * @param {(session: SessionFacts) => Promise<unknown>} [options.prepare] is awaited before each call is screened
 * @returns {Calls}
 */
export function watchCalls(ctx, engine, { readSession = session => sessionFacts(ctx, session), prepare } = {}) {
  const idOf = numbering()

  /** @param {Execution} execution */
  const factsOf = execution => {
    const { name, callId, agent } = execution
    // Later hosts hand the tool over with the call, and their registry no longer lists those of Code Mode.
    const tool = execution.definition ?? execution.schema ?? ctx.tools.get?.(name, agent)
    const schema = tool?.parameters?.properties
    const parameters = schema && Object.keys(schema)
    const call = { execution: idOf(execution), id: callId, tool: name, arguments: execution.arguments, parameters }
    return /** @type {const} */ ([call, readSession(agent?.session)])
  }

  /** @param {Execution} execution */
  const screen = async execution => {
    const [call, session] = factsOf(execution)
    await prepare?.(session)
    const screening = engine.screen(call, session)
    const isLookedAt = (await snapshot(engine, call.execution, 'screened', () => session)) !== undefined
    return isLookedAt ? engine.screenAgain(call.execution, readSession(execution.agent?.session)) : screening
  }

  ctx.tools.guard(execution => {
    const refusal = contained(ctx, 'a call was denied', () => engine.guard(...factsOf(execution)))
    // Only `undefined` lets a call pass.
    return refusal === null ? undefined : (refusal ?? UNREADABLE)
  })

  ctx.on(
    'tools/pre-execute',
    async (execution, next) => {
      // Other plugins go first: nobody should be asked about a call that one of them refuses.
      const theirs = await next()
      // An answer of an unknown kind is passed on. If DSH then runs the call, the guard above still checks it.
      if (theirs?.kind !== 'allow' && theirs?.kind !== 'ask') return theirs
      const ours = await screen(execution).catch(error => warn(ctx, `a call was denied: ${messageOf(error)}`))
      if (ours === undefined) return { kind: 'deny', reason: UNREADABLE }
      if (ours.kind === 'pass') return theirs
      // If another plugin asks too, one card shows both questions.
      return ours.kind === 'ask' && theirs.reason ? { kind: 'ask', reason: `${ours.reason}\n${theirs.reason}` } : ours
    },
    { prepend: true },
  )

  // A file can change between the guard and the write, as it does while an escalation waits.
  for (const intent of /** @type {const} */ (['fs/write-intent', 'fs/edit-intent'])) {
    ctx.on(
      intent,
      (target, actor, next) => {
        const refusal = actor?.agent && engine.beforeWrite(idOf(actor), target.displayPath, readSession(actor.agent.session))
        if (refusal) throw new Error(refusal)
        return next()
      },
      { prepend: true },
    )
  }

  // DSH says that the user rejected a call whatever stopped it, and does not say what the question was.
  ctx.on(
    'tools/post-execute',
    async (execution, result, next) => {
      const theirs = await next()
      const explained = contained(ctx, 'a refusal was not explained', () => {
        if (!result.isError) return theirs
        const said = textOf(theirs.feedback ?? theirs.content ?? result.content)
        const text = engine.explainRefusal(idOf(execution), said, readSession(execution.agent?.session))
        if (text === null) return theirs
        const { additionalContexts } = theirs
        return { kind: 'block', feedback: [{ type: 'text', text }], additionalContexts }
      })
      return explained ?? theirs
    },
    { prepend: true },
  )

  const calls = { idOf, readSession, notes: deliverNotes(ctx) }
  snapshotCalls(ctx, engine, calls)

  listen(ctx, 'tools/result', (execution, result) => {
    // A result that cannot be read counts as a failure, after which a persistent shell may be anywhere.
    const output = contained(ctx, 'a result was not understood', () =>
      result.isError ? undefined : textOf(result.content).slice(-OUTPUT_TAIL_CHARS),
    )
    engine.finish(idOf(execution), output)
  })
  return calls
}

/** DSH hands every hook the same object for one execution. This numbers them in the order first seen. */
function numbering() {
  /** @type {WeakMap<Execution, number>} */
  const ids = new WeakMap()
  let last = 0
  return (/** @type {Execution} */ execution) => {
    const id = ids.get(execution) ?? ++last
    ids.set(execution, id)
    return id
  }
}
