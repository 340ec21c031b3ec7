// Connects gate 1 to the life of a tool call. If a hook throws, DSH fails the call.
import { sessionFacts, textOf } from './sessions.js'

/** @import { Context, Execution, Gates, Session } from './types.js' */

/** Enough of a result to hold the notice that a persistent shell was reset. */
const OUTPUT_TAIL_CHARS = 2000

/**
 * @param {Context} ctx
 * @param {Pick<Gates, 'engine' | 'logWarnings'>} gates
 * @param {(session?: Session) => import('../native/index.js').SessionFacts} [readSession]
 */
export function watchCalls(ctx, { engine, logWarnings }, readSession = session => sessionFacts(ctx, session)) {
  const idOf = numbering()

  /** @param {Execution} execution */
  const factsOf = execution => {
    const { name, callId, agent } = execution
    const schema = ctx.tools.get(name, agent)?.parameters?.properties
    const parameters = schema && Object.keys(schema)
    const call = { execution: idOf(execution), id: callId, tool: name, arguments: execution.arguments, parameters }
    return /** @type {const} */ ([call, readSession(agent?.session)])
  }

  ctx.tools.guard(execution => {
    const refusal = engine.guard(...factsOf(execution))
    logWarnings()
    // Only `undefined` lets a call pass.
    return refusal ?? undefined
  })

  ctx.on(
    'tools/pre-execute',
    async (execution, next) => {
      // Other plugins go first: nobody should be asked about a call that one of them refuses.
      const theirs = await next()
      if (theirs.kind !== 'allow' && theirs.kind !== 'ask') return theirs
      const ours = engine.screen(...factsOf(execution))
      logWarnings()
      if (ours.kind === 'pass') return theirs
      // Two questions share one card.
      return ours.kind === 'ask' && theirs.reason ? { kind: 'ask', reason: `${ours.reason}\n${theirs.reason}` } : ours
    },
    { prepend: true },
  )

  // After a rejection, DSH tells the model that the user said no, but not what the question was.
  ctx.on(
    'tools/post-execute',
    async (execution, result, next) => {
      const theirs = await next()
      const text = result.isError ? engine.feedback(idOf(execution)) : null
      if (text === null) return theirs
      const said = textOf(theirs.feedback ?? theirs.content ?? result.content)
      const { additionalContexts } = theirs
      return { kind: 'block', feedback: [{ type: 'text', text: `${said}\n${text}` }], additionalContexts }
    },
    { prepend: true },
  )

  ctx.on('tools/result', (execution, { isError, content }) => {
    engine.finish(idOf(execution), isError ? undefined : textOf(content).slice(-OUTPUT_TAIL_CHARS))
  })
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
