// "Allow this task": turns task grants on, and lets the card ask for one.
import z from '@deepseek-ai/schemastery'
import { serve } from '../host/endpoints.js'
import { onTurnBoundary } from '../host/sessions.js'
import { GRANT_ENDPOINT } from '../protocol.js'

/** @import { Context } from '../host/types.js' */

/**
 * @param {Context} ctx
 * @param {object} [config]
 */
function apply(ctx, config) {
  const [unknownKey] = Object.keys(config ?? {})
  if (unknownKey !== undefined) throw new Error(`${unknownKey}: the turn-approval row has no keys`)

  const { grants } = ctx.warrant
  ctx.effect(() => grants.enable())
  onTurnBoundary(ctx, session => grants.end(session))
  serve(ctx, GRANT_ENDPOINT, ({ sessionId, id }) => grants.give(sessionId, id))
}

export default { name: 'turn-approval', inject: ['warrant'], Config: z.object({}), apply }
