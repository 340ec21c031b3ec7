// What the card can call. Neither endpoint exists without a web server.

/** @import { Context, Gates } from './types.js' */
/** @import { CardDetails } from '../protocol.js' */

/**
 * Serves one endpoint for as long as the calling row is loaded.
 * @param {Context} ctx
 * @param {{ channel: string, name: string }} endpoint
 * @param {(payload: Record<string, unknown>) => unknown} answer the payload's fields can be anything
 */
export function serve(ctx, { channel, name }, answer) {
  ctx.inject(['connection', 'webServer'], ({ connection }) => {
    connection.rpc.handle(
      channel,
      async (called, payload) =>
        called === name && typeof payload === 'object' && payload !== null
          ? { ok: true, value: answer({ ...payload }) }
          : { ok: false, error: { code: 'bad-request', message: 'not a request of the card', details: { issues: [] } } },
      // The same callers as may answer DSH's own card, or change the preset.
      { authority: 'trusted-host' },
    )
  })
}

/**
 * @param {Gates} gates
 * @param {Record<string, unknown>} address
 * @returns {CardDetails | null}
 */
export function cardDetails({ engine, questions }, address) {
  const question = questions.behind(address)
  if (!question) return null
  const { id, ticket, deadline } = question
  return { id, card: engine.card(ticket), remainingMs: deadline && Math.max(0, deadline - performance.now()) }
}
