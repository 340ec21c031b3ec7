// Connects snapshots to the life of a tool call. The engine says when there is something to save, and saves it off the
// event loop.
import { contained } from './process.js'

/** @import { Context, Execution, PostDecision, Session } from './types.js' */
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
  await saving
  return engine.snapshotDone(execution, moment, readSession())
}

/**
 * @param {Context} ctx
 * @param {Engine} engine
 * @param {(execution: Execution) => number} idOf
 * @param {(session?: Session) => SessionFacts} readSession
 */
export function snapshotCalls(ctx, engine, idOf, readSession) {
  /** @type {Map<string, string[]>} what each session's model has yet to hear */
  const notes = new Map()
  const keyOf = (/** @type {Execution} */ { agent }) => agent?.session.id ?? ''

  // Outermost, so that the time it takes does not count against the tool's own limit.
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
        const note = await take('after')
        if (note) notes.set(keyOf(execution), [...(notes.get(keyOf(execution)) ?? []), note])
      }
    },
    { prepend: true },
  )

  ctx.on(
    'tools/post-execute',
    async (execution, result, next) => {
      const theirs = await next()
      const noted = contained(ctx, 'a loss was not mentioned', () => {
        // In Code Mode the model reads only the result of the program that made the call.
        const due = notes.size > 0 && execution.parent === undefined && notes.get(keyOf(execution))
        if (!due || 'value' in theirs) return theirs
        notes.delete(keyOf(execution))
        const note = { type: 'text', text: `\n${due.join('\n')}` }
        /** @type {keyof PostDecision} */
        const key = theirs.kind === 'block' ? 'feedback' : 'content'
        return { ...theirs, [key]: [...(theirs[key] ?? result.content), note] }
      })
      return noted ?? theirs
    },
    { prepend: true },
  )
}
