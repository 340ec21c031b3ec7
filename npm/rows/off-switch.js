// Keeps DSH usable while the `warrant` row, or the whole bundle, is switched off. It loads no addon.
import { releaseAgentsIfOff } from '../host/hold.js'

/** @import { Context } from '../host/types.js' */

/** @param {Context} ctx */
function apply(ctx) {
  // By then the loader has finished with the rows that it was changing.
  const checkSoon = () => void setImmediate(releaseAgentsIfOff, ctx)
  releaseAgentsIfOff(ctx)
  ctx.effect(() => checkSoon)
  ctx.inject(['warrant'], scope => scope.effect(() => checkSoon))
}

export default { name: 'warrant-off-switch', apply }
