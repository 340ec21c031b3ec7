// The only part of the client that knows DSH's page.
import { CARD_ENDPOINT, GRANT_ENDPOINT, SHARED_CHANNEL } from '../protocol.js'

/** @import { ComponentType } from 'react' */
/** @import { CardAddress, CardDetails, GrantReply } from '../protocol.js' */
/** @import { Translate } from './text.js' */

/**
 * @typedef {{ toolName: string, callId?: string, reason?: string }} Asked
 * @typedef {{ payload: Asked & { approvalId: string }, respond(result: object): Promise<{ accepted: boolean }> }} Early
 * @typedef {Asked & { answer(outcome: string): Promise<void> }} Later From DSH 0.1.2.
 * @typedef {{ kind: string, key: string, sessionId: string } & (Early | Later)} Interaction
 * @typedef {{ interactions?: Interaction[], pendingInteraction?: Interaction }} Composer
 *
 * @typedef {{ callId: string, kind?: string, argsRaw?: string, subCalls?: RunningCall[] }} RunningCall It has a `kind` once it ends.
 * @typedef {<T>(select: (snapshot: { runningCalls?: RunningCall[] }) => T) => T} UseSession
 * @typedef {{ kind: string, data: { root?: RunningCall } }} ChatNode
 * @typedef {<T>(select: (snapshot: { nodes?: { values(): Iterable<ChatNode> } }) => T) => T} UseChat
 * @typedef {{ matched: Interaction, t: Translate, useSession?: UseSession, useChat?: UseChat }} SlotProps
 * @typedef {{ id: string, displayTitle: string, pendingInteraction?: string, retainedBy?: { mainView?: number } }} SessionSummary
 *
 * @typedef {object} Context
 * @property {(setUp: () => () => void) => void} effect
 * @property {(name: 'uiWorkspace') => { openSession?(id: string): void } | undefined} get
 * @property {(names: string[], apply: (ctx: Context) => void) => void} inject
 * @property {{ rpc: { call(channel: string, name: string, payload: object, signal: AbortSignal): Promise<any> } }} connection
 * @property {{ register(namespace: string, texts: object): () => void, bind(namespace: string): Translate }} locale
 * @property {{ inject(slot: string, fill: () => void): void, register(entry: object, view: ComponentType<SlotProps>): void }} slots
 * @property {{ open?(id: string): void, list: Store<{ byId: Record<string, SessionSummary>, current?: string }> }} sessions
 * @property {{ pendingInteractions?: Store<Map<string, Pending>>, sessionStatus?: Store<Map<string, Pending>> }} uiSession
 *
 * @typedef {{ kind?: string, pendingInteraction?: { kind: string } }} Pending An interaction, or a status that has one.
 */

/**
 * @template T
 * @typedef {{ getSnapshot(): T, subscribe(listener: () => void): () => void }} Store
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
/** DSH shows the view with the lowest priority. Its questions have 0, and its own approval card 1. */
const PRIORITY = 0.5
const CALL_TIMEOUT_MS = 15_000

/**
 * Shows `view` in place of DSH's approval card. A request of a shape that is not known here keeps DSH's.
 * @param {Context} ctx
 * @param {ComponentType<SlotProps>} view
 */
export function replaceStockCard({ slots }, view) {
  const select = (/** @type {Composer} */ { interactions, pendingInteraction }) =>
    (interactions ?? [pendingInteraction]).find(it => it?.kind === 'approval' && isAnswerable(it)) ?? null
  slots.inject(SLOT, () => slots.register({ name: SLOT, priority: PRIORITY, locale: NAMESPACE, select }, view))
}

/**
 * @param {Context} ctx
 * @param {Interaction} interaction
 * @returns {Request}
 */
export function requestOf({ connection }, interaction) {
  const { sessionId } = interaction
  const { callId, toolName, reason } = askedIn(interaction)

  /**
   * @param {{ channel: string, name: string }} endpoint
   * @param {CardAddress | { sessionId: string, id: string }} body
   */
  async function call({ channel, name }, body) {
    const signal = AbortSignal.timeout(CALL_TIMEOUT_MS)
    const onOwnChannel = () => connection.rpc.call(channel, name, body, signal)
    const onShared = () => connection.rpc.call(SHARED_CHANNEL, `${channel.slice(1)}/${name}`, body, signal)
    // The page cannot tell which kind of route the plugin registered on a later DSH.
    const result = await ('answer' in interaction ? onShared().catch(onOwnChannel) : onOwnChannel())
    if (!result.ok) throw new Error(result.error.message)
    return result.value
  }

  return {
    tool: toolName,
    reason,
    details: () => call(CARD_ENDPOINT, { sessionId, callId, toolName, reason }),
    grant: id => call(GRANT_ENDPOINT, { sessionId, id }),
    async answer(outcome) {
      if ('answer' in interaction) return interaction.answer(outcome)
      const { approvalId } = interaction.payload
      const { accepted } = await interaction.respond({ ok: true, value: { sessionId, approvalId, outcome } })
      if (!accepted) throw new Error('DSH did not accept the answer')
    },
  }
}

/**
 * The call's arguments as the page itself has them, for when the engine's description does not arrive.
 * @param {SlotProps} props
 */
export function useRawArguments({ matched, useSession, useChat }) {
  /** @type {(calls?: RunningCall[]) => RunningCall[]} */
  const flatten = (calls = []) => calls.flatMap(call => [call, ...flatten(call.subCalls)])
  const argumentsAmong = (/** @type {RunningCall[] | undefined} */ calls) => {
    const [call, namesake] = flatten(calls).filter(({ callId, kind }) => !kind && callId === askedIn(matched).callId)
    return namesake ? undefined : call?.argsRaw
  }
  // Later hosts keep the calls in the chat, and not in the session.
  const ofSession = useSession?.(({ runningCalls }) => argumentsAmong(runningCalls))
  const ofChat = useChat?.(({ nodes }) =>
    argumentsAmong([...(nodes?.values() ?? [])].flatMap(({ kind, data }) => (kind === 'tool-call' && data.root) || [])),
  )
  return ofSession ?? ofChat
}

/**
 * Tells `listener`, now and at each change, of every session in which a card waits, open in this tab or not.
 * @param {Context} ctx
 * @param {(waiting: { id: string, title: string, isOpen: boolean, open(): void }[]) => void} listener
 */
export function watchWaitingSessions(ctx, listener) {
  const { sessions } = ctx
  /** @type {Store<Map<string, Pending>> | undefined} later hosts keep what waits apart from the list */
  let pending
  const open = (/** @type {string} */ id) => {
    const workspace = ctx.get('uiWorkspace')
    return workspace?.openSession ? workspace.openSession(id) : sessions.open?.(id)
  }
  const tell = () => {
    const { byId, current } = sessions.list.getSnapshot()
    const waiting = Object.values(byId).filter(({ id, pendingInteraction }) => {
      const later = pending?.getSnapshot().get(id)
      return (pendingInteraction ?? (later?.pendingInteraction ?? later)?.kind) === 'approval'
    })
    listener(
      waiting.map(({ id, displayTitle, retainedBy }) => ({
        id,
        title: displayTitle,
        isOpen: id === current || Boolean(retainedBy?.mainView),
        open: () => open(id),
      })),
    )
  }
  ctx.inject(['uiSession'], scope => {
    const store = scope.uiSession.pendingInteractions ?? scope.uiSession.sessionStatus
    pending = store
    if (store) scope.effect(() => store.subscribe(tell))
    tell()
  })
  tell()
  return sessions.list.subscribe(tell)
}

/** @param {Interaction} interaction */
function isAnswerable(interaction) {
  return 'answer' in interaction || ('respond' in interaction && 'payload' in interaction)
}

/** @param {Interaction} interaction */
function askedIn(interaction) {
  return 'answer' in interaction ? interaction : interaction.payload
}
