// Where the card and the panel reach the rows. Private to this package, and shared by its two halves.

/** @import { Card, ChangePreview, ChangeSummary, DecisionPage, GrantRefusal, Overview, PageLanguage, ShownReview, Undone } from './native/binding.js' */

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

/** Takes `{ id, remember?, message? }` before the card's answer goes to DSH, and gives whether that request still waits. */
export const AMEND_ENDPOINT = { channel: '/dsh-warrant-answer', name: 'amend' }

/**
 * @typedef {object} PanelTopics What each takes, and what it gives.
 * @property {[{ language: PageLanguage }, Overview]} overview
 * @property {[{ after: number }, DecisionPage]} decisions
 * @property {[{}, ChangeSummary[]]} changes
 * @property {[{ change: number }, ChangePreview]} preview
 * @property {[{ change: number, digest: string }, Undone]} undo
 * @property {[{}, ShownReview]} review
 * @property {[{}, null]} endGrant
 *
 * @typedef {<T extends keyof PanelTopics>(topic: T, request: PanelTopics[T][0]) => Promise<PanelTopics[T][1]>} AskPanel
 */

/** Takes `{ sessionId, topic }` with what the topic takes, and gives `{ reply }` or `{ failure }`. */
export const PANEL_ENDPOINT = { channel: '/dsh-warrant-panel', name: 'ask' }
