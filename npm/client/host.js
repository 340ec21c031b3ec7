// The only part of the client that knows DSH's page.
import { CARD_ENDPOINT, GRANT_ENDPOINT } from '../protocol.js'

/** @import { ComponentType } from 'react' */
/** @import { CardAddress, CardDetails, GrantReply } from '../protocol.js' */
/** @import { Translate } from './text.js' */

/**
 * @typedef {object} Interaction
 * @property {string} kind
 * @property {string} key
 * @property {string} sessionId
 * @property {{ approvalId: string, toolName: string, callId?: string, reason?: string }} payload
 * @property {(result: object) => Promise<{ accepted: boolean }>} respond
 *
 * @typedef {{ callId: string, argsRaw?: string, subCalls?: RunningCall[] }} RunningCall
 * @typedef {<T>(select: (snapshot: { runningCalls?: RunningCall[] }) => T) => T} UseSession
 * @typedef {{ matched: Interaction, t: Translate, useSession: UseSession }} SlotProps
 * @typedef {{ id: string, displayTitle: string, pendingInteraction?: string }} SessionSummary
 *
 * @typedef {object} Context
 * @property {(setUp: () => () => void) => void} effect
 * @property {(names: string[], apply: (ctx: Context) => void) => void} inject
 * @property {{ rpc: { call(channel: string, name: string, payload: object, signal: AbortSignal): Promise<any> } }} connection
 * @property {{ register(namespace: string, texts: object): () => void, bind(namespace: string): Translate }} locale
 * @property {{ inject(slot: string, fill: () => void): void, register(entry: object, view: ComponentType<SlotProps>): void }} slots
 * @property {{ open(id: string): void, list: SessionList }} sessions
 *
 * @typedef {object} SessionList
 * @property {() => { byId: Record<string, SessionSummary>, current?: string }} getSnapshot
 * @property {(listener: () => void) => () => void} subscribe
 */

/**
 * @typedef {object} Request One approval request, as the card sees it. Each method rejects if it fails.
 * @property {string} tool
 * @property {string} [reason]
 * @property {() => Promise<CardDetails | null>} details
 * @property {(outcome: 'allowed-once' | 'rejected') => Promise<void>} answer
 * @property {(id: string) => Promise<GrantReply>} grant
 */

export const NAMESPACE = 'dsh-warrant'

const SLOT = 'conversation.composer'
/** The lowest wins. DSH's questions have 0, and its own approval card 1. */
const PRIORITY = 0.5
const CALL_TIMEOUT_MS = 15_000

/**
 * Shows `view` in place of DSH's approval card.
 * @param {Context} ctx
 * @param {ComponentType<SlotProps>} view
 */
export function replaceStockCard({ slots }, view) {
  const select = (/** @type {{ interactions: Interaction[] }} */ { interactions }) =>
    interactions.find(({ kind }) => kind === 'approval') ?? null
  slots.inject(SLOT, () => slots.register({ name: SLOT, priority: PRIORITY, locale: NAMESPACE, select }, view))
}

/**
 * @param {Context} ctx
 * @param {Interaction} interaction
 * @returns {Request}
 */
export function requestOf({ connection }, interaction) {
  const { sessionId, payload } = interaction
  const { approvalId, callId, toolName, reason } = payload

  /**
   * @param {{ channel: string, name: string }} endpoint
   * @param {CardAddress | { sessionId: string, id: string }} body
   */
  async function call({ channel, name }, body) {
    const result = await connection.rpc.call(channel, name, body, AbortSignal.timeout(CALL_TIMEOUT_MS))
    if (!result.ok) throw new Error(result.error.message)
    return result.value
  }

  return {
    tool: toolName,
    reason,
    details: () => call(CARD_ENDPOINT, { sessionId, callId, toolName, reason }),
    grant: id => call(GRANT_ENDPOINT, { sessionId, id }),
    async answer(outcome) {
      const { accepted } = await interaction.respond({ ok: true, value: { sessionId, approvalId, outcome } })
      if (!accepted) throw new Error('DSH did not accept the answer')
    },
  }
}

/**
 * The call's arguments as the page itself has them, for when the engine's account does not arrive.
 * @param {SlotProps} props
 */
export function useRawArguments({ matched, useSession }) {
  /** @type {(calls?: RunningCall[]) => RunningCall[]} */
  const flatten = (calls = []) => calls.flatMap(call => [call, ...flatten(call.subCalls)])
  return useSession(({ runningCalls }) => {
    const [call, namesake] = flatten(runningCalls).filter(({ callId }) => callId === matched.payload.callId)
    return namesake ? undefined : call?.argsRaw
  })
}

/**
 * Tells `listener`, now and at each change, of every session in which a card waits, open in this tab or not.
 * @param {Context} ctx
 * @param {(waiting: { id: string, title: string, isOpen: boolean, open(): void }[]) => void} listener
 */
export function watchWaitingSessions({ sessions }, listener) {
  const tell = () => {
    const { byId, current } = sessions.list.getSnapshot()
    const waiting = Object.values(byId).filter(({ pendingInteraction }) => pendingInteraction === 'approval')
    listener(
      waiting.map(({ id, displayTitle }) => ({
        id,
        title: displayTitle,
        isOpen: id === current,
        open: () => sessions.open(id),
      })),
    )
  }
  tell()
  return sessions.list.subscribe(tell)
}
