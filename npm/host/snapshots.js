// Connects snapshots to the life of a tool call. The engine says when there is something to save, and saves it off the
// event loop.

/** @import { Calls, Context } from './types.js' */
/** @import { Engine, Moment, SessionFacts } from '../native/index.js' */

/**
 * Resolves to undefined if there was nothing to do, and otherwise to what the model must hear, or null.
 * @param {Engine} engine
 * @param {number} execution
 * @param {Moment} moment
 * @param {() => SessionFacts} readSession
 */
export async function snapshot(engine, execution, moment, readSession) {
  const saving = engine.snapshot(execution, moment, readSession())
  if (!saving) return undefined
  await saving.run()
  return engine.snapshotDone(execution, moment, readSession())
}

/**
 * @param {Context} ctx
 * @param {Engine} engine
 * @param {Calls} calls
 */
export function snapshotCalls(ctx, engine, { idOf, readSession, notes }) {
  // Outside DSH's own listeners, so that the time it takes does not count against the tool's own limit.
  ctx.on(
    'tools/execute',
    async (execution, next) => {
      const take = (/** @type {Moment} */ moment) =>
        snapshot(engine, idOf(execution), moment, () => readSession(execution.agent?.session))
      const refusal = await take('before')
      try {
        if (refusal) throw new Error(refusal)
        return await next()
      } finally {
        notes.add(execution, await take('after'))
      }
    },
    { prepend: true },
  )
}
