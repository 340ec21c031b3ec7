// What the card and the panel can call. No endpoint exists in a profile without a page.
import { SHARED_CHANNEL } from '../protocol.js'

/** @import { Context, Gates } from './types.js' */
/** @import { CardDetails } from '../protocol.js' */

/** @typedef {{ channel: string, name: string }} Endpoint */

const BAD_REQUEST = {
  ok: false,
  error: { code: 'bad-request', message: 'not a request of the card', details: { issues: [] } },
}

/** @type {WeakMap<object, Set<Endpoint>>} by root context */
const served = new WeakMap()

/**
 * Serves one endpoint for as long as the calling row is loaded, to the same callers as may answer DSH's own card.
 * It never uses the web server itself, whose routes stay open on hosts that have a login.
 * @param {Context} ctx
 * @param {Endpoint} endpoint
 * @param {(payload: Record<string, unknown>) => unknown} answer the payload's fields can be anything
 */
export function serve(ctx, endpoint, answer) {
  const { channel, name } = endpoint
  /** @param {unknown} payload */
  const resultOf = async payload =>
    typeof payload === 'object' && payload !== null ? { ok: true, value: await answer({ ...payload }) } : BAD_REQUEST

  // If DSH refuses the route, only the inner scope fails, and the endpoint is not marked as served.
  ctx.inject(['connection'], scope => {
    const routes = scope.connection.fetch
    if (routes?.register) {
      const path = `${SHARED_CHANNEL}${channel}/${name}`
      routes.register({ path, methods: ['POST'], requestBody: 'buffered', fetch: request => reply(request, resultOf) })
      return markServed(scope, endpoint)
    }
    scope.inject(['connection', 'webServer'], web => {
      web.connection.rpc.handle(channel, async (called, payload) => (called === name ? resultOf(payload) : BAD_REQUEST), {
        authority: 'trusted-host',
      })
      markServed(web, endpoint)
    })
  })
}

/**
 * @param {Context} ctx
 * @param {Endpoint} endpoint
 */
export function isServed(ctx, endpoint) {
  return served.get(ctx.root)?.has(endpoint) ?? false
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

/**
 * @param {Gates} gates
 * @param {Record<string, unknown>} amendment as the browser sent it
 */
export function amendAnswer({ engine, questions }, { id, remember, message }) {
  const question = questions.withId(id)
  const amendment = { remember: remember === true, message: typeof message === 'string' ? message : undefined }
  return question !== undefined && engine.amendAnswer(question.ticket, amendment)
}

/**
 * Answers in the envelope of DSH's RPC, so that the page can use its own transport, which Desktop replaces.
 * @param {Request} request
 * @param {(payload: unknown) => Promise<object>} resultOf
 */
async function reply(request, resultOf) {
  const { rpcId, payload } = Object(await request.json().catch(() => undefined))
  return Response.json({ type: 'server-response', rpcId, result: await resultOf(payload) })
}

/**
 * @param {Context} scope
 * @param {Endpoint} endpoint
 */
function markServed(scope, endpoint) {
  const endpoints = served.get(scope.root) ?? new Set()
  served.set(scope.root, endpoints)
  scope.effect(() => {
    endpoints.add(endpoint)
    return () => endpoints.delete(endpoint)
  })
}
