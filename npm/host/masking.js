// Masks the known secrets in each tool's result, before DSH shows it to the model, logs it or saves its overflow.

/** @import { Calls, Context } from './types.js' */
/** @import { Engine } from '../native/index.js' */

/**
 * A failure here fails the call, so nothing is shown unmasked.
 * @param {Context} ctx
 * @param {Engine} engine
 * @param {Calls} calls
 */
export function maskResults(ctx, engine, { idOf, readSession }) {
  ctx.on(
    'tools/execute',
    async (execution, next) => {
      const result = await next()
      const session = readSession(execution.agent?.session)
      // The call may have made the very file that it printed.
      await engine.survey(session).run()
      return mapStrings(result, text => engine.mask(idOf(execution), text, session.workspace) ?? text)
    },
    { prepend: true },
  )
}

/**
 * What does not change stays the same object, by which DSH knows a result that it need not render again.
 * @template T
 * @param {T} value
 * @param {(text: string) => string} change
 * @returns {T}
 */
function mapStrings(value, change) {
  if (typeof value === 'string') return /** @type {T} */ (change(value))
  if (typeof value !== 'object' || value === null) return value
  const before = Object.entries(value)
  const after = before.map(([key, item]) => [change(key), mapStrings(item, change)])
  if (after.every(([key, item], index) => key === before[index]?.[0] && item === before[index]?.[1])) return value
  return /** @type {T} */ (Array.isArray(value) ? after.map(([, item]) => item) : Object.fromEntries(after))
}
