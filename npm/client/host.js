// The only part of the client that knows DSH's page.
import { AMEND_ENDPOINT, CARD_ENDPOINT, GRANT_ENDPOINT, PANEL_ENDPOINT, SHARED_CHANNEL } from '../protocol.js'

/** @import { ComponentType } from 'react' */
/** @import { AskPanel, CardDetails, GrantReply } from '../protocol.js' */
/** @import { Amendment } from '../native/binding.js' */
/** @import { Translate } from './text.js' */

/**
 * @typedef {{ toolName: string, callId?: string, reason?: string }} Asked
 * @typedef {{ payload: Asked & { approvalId: string }, respond(result: object): Promise<{ accepted: boolean }> }} Early
 * @typedef {Asked & { answer(outcome: string): Promise<void> }} Later From DSH 0.1.2.
 * @typedef {{ kind: string, key: string, sessionId: string } & (Early | Later)} Interaction
 * @typedef {{ interactions?: Interaction[], pendingInteraction?: Interaction }} Composer
 *
 * @typedef {{ callId: string, kind?: string, argsRaw?: string, subCalls?: RunningCall[] }} RunningCall It has a `kind` once it ends.
 * @typedef {<T>(select: (snapshot: { runningCalls?: RunningCall[], blank?: boolean }) => T) => T} UseSession
 * @typedef {{ kind: string, data: { root?: RunningCall } }} ChatNode
 * @typedef {<T>(select: (snapshot: { nodes?: { values(): Iterable<ChatNode> } }) => T) => T} UseChat
 * @typedef {{ sessionId: string, matched: Interaction, t: Translate, useSession?: UseSession, useChat?: UseChat }} SlotProps
 * @typedef {{ id: string, displayTitle: string, pendingInteraction?: string, retainedBy?: { mainView?: number } }} SessionSummary
 *
 * @typedef {object} Context
 * @property {(setUp: () => () => void) => void} effect
 * @property {(name: 'uiWorkspace' | 'uiSession') => { openSession?(id: string): void } | undefined} get
 * @property {(name: 'command/executed', listener: (sessionId: string, name: string, result: { text?: string }) => void) => () => void} on
 * @property {(names: string[], apply: (ctx: Context) => void) => void} inject
 * @property {{ rpc: { call(channel: string, name: string, payload: object, signal: AbortSignal): Promise<any> } }} connection
 * @property {{ register(namespace: string, texts: object): () => void, bind(namespace: string): Translate }} locale
 * @property {{ inject(slot: string, fill: () => void): void, register(entry: object, view: ComponentType<SlotProps>): void }} slots
 * @property {{ open?(id: string): void, list: Store<{ byId: Record<string, SessionSummary>, current?: string }> }} sessions
 * @property {{ list: Store<{ archivedSessionIds?: string[] }> }} workspaces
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
 * @property {(id: string, amendment: Amendment) => Promise<boolean>} amend
 */

export const NAMESPACE = 'dsh-warrant'

const SLOT = 'conversation.composer'
/** DSH shows the view with the lowest priority. Its questions have 0, and its own approval card 1. */
const PRIORITY = 0.5
const CALL_TIMEOUT_MS = 15_000
/** An undo or a review reads the whole workspace. */
const DISK_TIMEOUT_MS = 300_000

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
 * Adds `view` to a session's composer: among its controls, or above it.
 * @param {Context} ctx
 * @param {'left' | 'dock'} place
 * @param {ComponentType<SlotProps>} view
 */
export function addToComposer({ slots }, place, view) {
  const name = `conversation.input.${place}`
  slots.inject(name, () => slots.register({ name, id: NAMESPACE, order: 50, locale: NAMESPACE }, view))
}

export function focusComposer() {
  const box = document.querySelector('[data-composer-seat] :is(textarea, [role=textbox])')
  // On a phone that would raise the keyboard.
  if (box instanceof HTMLElement && !matchMedia('(pointer: coarse)').matches) box.focus({ preventScroll: true })
}

/**
 * Tells `listener` the answer to each slash command that this page runs in the session.
 * @param {Context} ctx
 * @param {string} sessionId
 * @param {(name: string, text: string) => void} listener
 */
export function watchCommands(ctx, sessionId, listener) {
  const stop = ctx.on('command/executed', (id, name, { text = '' }) => id === sessionId && listener(name, text))
  return () => void stop()
}

/**
 * @param {Context} ctx
 * @param {string} sessionId
 * @returns {AskPanel}
 */
export function panelOf(ctx, sessionId) {
  return async (topic, request) => {
    const timeoutMs = ['changes', 'preview', 'undo', 'review'].includes(topic) ? DISK_TIMEOUT_MS : CALL_TIMEOUT_MS
    const { reply, failure } = await call(ctx, PANEL_ENDPOINT, { sessionId, topic, ...request }, timeoutMs)
    if (failure !== undefined) throw new Error(failure)
    return reply
  }
}

/**
 * @param {Context} ctx
 * @param {{ channel: string, name: string }} endpoint
 * @param {object} body
 */
async function call(ctx, { channel, name }, body, timeoutMs = CALL_TIMEOUT_MS) {
  const signal = AbortSignal.timeout(timeoutMs)
  const onOwnChannel = () => ctx.connection.rpc.call(channel, name, body, signal)
  const onShared = () => ctx.connection.rpc.call(SHARED_CHANNEL, `${channel.slice(1)}/${name}`, body, signal)
  // The page cannot tell which kind of route the plugin registered on a later DSH.
  const isLaterHost = ctx.get('uiSession') !== undefined
  const result = await (isLaterHost ? onShared().catch(onOwnChannel) : onOwnChannel())
  if (!result.ok) throw new Error(result.error.message)
  return result.value
}

/**
 * @param {Context} ctx
 * @param {Interaction} interaction
 * @returns {Request}
 */
export function requestOf(ctx, interaction) {
  const { sessionId } = interaction
  const { callId, toolName, reason } = askedIn(interaction)
  return {
    tool: toolName,
    reason,
    details: () => call(ctx, CARD_ENDPOINT, { sessionId, callId, toolName, reason }),
    grant: id => call(ctx, GRANT_ENDPOINT, { sessionId, id }),
    amend: (id, amendment) => call(ctx, AMEND_ENDPOINT, { id, ...amendment }),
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
 * One that is archived is left out, as the person has put it away.
 * @param {Context} ctx
 * @param {(waiting: { id: string, title: string, isOpen: boolean, open(): void }[]) => void} listener
 */
export function watchWaitingSessions(ctx, listener) {
  const { sessions } = ctx
  /** @type {Store<Map<string, Pending>> | undefined} later hosts keep what waits apart from the list */
  let pending
  /** @type {Context['workspaces'] | undefined} */
  let workspaces
  const open = (/** @type {string} */ id) => {
    const workspace = ctx.get('uiWorkspace')
    return workspace?.openSession ? workspace.openSession(id) : sessions.open?.(id)
  }
  const tell = () => {
    const { byId, current } = sessions.list.getSnapshot()
    const archived = workspaces?.list.getSnapshot().archivedSessionIds ?? []
    const waiting = Object.values(byId).filter(({ id, pendingInteraction }) => {
      const later = pending?.getSnapshot().get(id)
      return (pendingInteraction ?? (later?.pendingInteraction ?? later)?.kind) === 'approval' && !archived.includes(id)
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
  ctx.inject(['workspaces'], scope => {
    workspaces = scope.workspaces
    scope.effect(() => scope.workspaces.list.subscribe(tell))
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
