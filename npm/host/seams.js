// A seam is a service of DSH that a profile or a version may lack. Without it one feature is off, and that is logged.
import { setImmediate as nextTurn } from 'node:timers/promises'
import { seamWarning } from '../native/index.js'
import { CARD_ENDPOINT } from '../protocol.js'
import { isServed } from './endpoints.js'
import { warn } from './process.js'

/** @import { Context } from './types.js' */
/** @import { Seam } from '../native/index.js' */

/** @type {Record<Seam, (ctx: Context) => unknown>} */
const IS_PRESENT = {
  presets: ctx => ctx.get('permissionPresets')?.current && ctx.get('permissionPresets')?.names,
  approval: ctx => ctx.get('approval')?.effectivePolicy ?? ctx.get('approval')?.overrideOf,
  model: ctx => ctx.get('llm')?.stream,
  commands: ctx => ctx.get('commands')?.register,
  skills: ctx => ctx.get('skills')?.register,
  route: ctx => !hasPage(ctx) || isServed(ctx, CARD_ENDPOINT),
}

/** @param {Context} ctx */
export function missingSeams(ctx) {
  return /** @type {Seam[]} */ (Object.keys(IS_PRESENT)).filter(seam => !IS_PRESENT[seam](ctx))
}

/**
 * DSH Desktop has a page, but need not have a web server.
 * @param {Context} ctx
 */
export function hasPage(ctx) {
  return (ctx.get('connection') ?? ctx.get('webServer')) !== undefined
}

/**
 * Logs the seams that are missing once every row has loaded.
 * @param {Context} ctx
 */
export function logMissingSeams(ctx) {
  ctx.effect(() => {
    const loaded = new AbortController()
    Promise.resolve(ctx.get('loader')?.await?.())
      // What waits for a service starts just after the row that provides it.
      .then(() => nextTurn(undefined, { signal: loaded.signal }))
      .then(() => missingSeams(ctx).forEach(seam => warn(ctx, seamWarning(seam))))
      // DSH reports a row that failed to load, and there is nothing to say once this one has unloaded.
      .catch(() => {})
    return () => loaded.abort()
  })
}
