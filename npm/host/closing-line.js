// A headless run prints only the agent's last words, which need not mention what it was refused.
import { listen } from './process.js'
import { hasPage } from './seams.js'

/** @import { Context } from './types.js' */
/** @import { Engine } from '../native/index.js' */

const HOUR_MS = 3_600_000
/** The report covers a day by default, and may be read some hours after the run. */
const MAX_PLAIN_HOURS = 12

/**
 * Where there is no page, ends a run that had refusals with one line on standard error.
 * @param {Context} ctx
 * @param {Engine} engine
 */
export function pointToReport(ctx, engine) {
  const start = new Date()
  // While DSH shuts down, the page's services may be gone already.
  let isHeadless = false
  listen(ctx, 'session/event', (_, { type }) => {
    if (type === 'turn/start') isHeadless = !hasPage(ctx)
  })
  ctx.effect(() => () => {
    const count = engine.stoppedCalls()
    if (!isHeadless || count === 0) return
    const since = Date.now() - start.getTime() > MAX_PLAIN_HOURS * HOUR_MS ? ` --since ${start.toJSON().slice(0, 16)}Z` : ''
    const calls = count === 1 ? '1 call was' : `${count} calls were`
    process.stderr.write(`dsh-warrant: ${calls} refused. To see which and why, run \`dsh-warrant report${since}\`.\n`)
  })
}
