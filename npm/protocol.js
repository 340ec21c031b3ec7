// Where the card reaches the rows. Private to this package, and shared by its two halves.

/** @import { Card, GrantRefusal } from './native/binding.js' */

/**
 * @typedef {{ sessionId: string, callId?: string, toolName: string, reason?: string }} CardAddress
 *   All that DSH tells the page of a request.
 * @typedef {{ id: string, card: Card | null, remainingMs?: number }} CardDetails
 *   `card` is null where it is not certain which call is asking.
 * @typedef {{ granted: true } | { granted: false, refusal: GrantRefusal }} GrantReply
 */

/** Hosts with a login take a plugin's routes only below their own channel. */
export const SHARED_CHANNEL = '/api'

/** Takes a `CardAddress`, and gives `CardDetails`, or null if no such request waits. */
export const CARD_ENDPOINT = { channel: '/dsh-warrant', name: 'card' }

/**
 * Takes `{ sessionId, id }`, and gives a `GrantReply`. It has a channel of its own, which comes and goes with the
 * `turn-approval` row.
 */
export const GRANT_ENDPOINT = { channel: '/dsh-warrant-task', name: 'grant' }
