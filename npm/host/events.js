// Reads a session's log. `session.events` went in DSH 0.1.2, and the readers that replaced it are deprecated.
import { listen } from './process.js'

/** @import { Context, Session, SessionEvent } from './types.js' */

/** @param {SessionEvent} event */
const startsTurn = event => event.type === 'turn/start'

/** @param {SessionEvent} event */
const isUserMessage = event => event.type === 'user/message' && event.data?.source?.kind === 'user'

/**
 * The newest event of each kind, kept for a version of DSH whose sessions cannot list their events.
 * @type {WeakMap<Session, { turnStart?: SessionEvent, userMessage?: SessionEvent }>}
 */
const heard = new WeakMap()

/** @param {Context} ctx */
export function followEvents(ctx) {
  listen(ctx, 'session/event', (session, event) => {
    if (startsTurn(event)) heard.set(session, { ...heard.get(session), turnStart: event })
    if (isUserMessage(event)) heard.set(session, { ...heard.get(session), userMessage: event })
  })
}

/** @param {Session} session */
export function currentTurn(session) {
  const turn = (logOf(session)?.findLast(startsTurn) ?? heard.get(session)?.turnStart)?.data?.turn
  return Number.isInteger(turn) ? turn : undefined
}

/** @param {Session} session */
export function newestUserMessage(session) {
  return logOf(session)?.findLast(isUserMessage) ?? heard.get(session)?.userMessage
}

/** @param {Session} session */
function logOf(session) {
  return session.events ?? session.snapshotEvents?.()
}
