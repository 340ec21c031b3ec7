// Reads the facts that the engine needs from DSH's sessions.
import { currentTurn, newestUserMessage } from './events.js'
import { listen } from './process.js'

/** @import { Block, Context, Session } from './types.js' */
/** @import { SessionFacts } from '../native/index.js' */

/**
 * @param {Context} ctx
 * @param {Session | undefined} session absent for a call that a plugin makes with no agent
 * @returns {SessionFacts}
 */
export function sessionFacts(ctx, session) {
  const root = session && rootOf(ctx, session)
  const preset = root && !isChild(root) ? presetOf(ctx, root) : undefined
  const sandbox = ctx.get('sandboxPolicy')?.resolve({ session })
  return {
    id: session?.id ?? '',
    root: root?.id ?? '',
    child: session !== undefined && isChild(session),
    turn: session && currentTurn(session),
    workspace: workspaceOf(ctx, session),
    cwd: session && ctx.get('workingDirectory')?.get(session),
    preset,
    hostAuto: preset === 'auto' && reservesAuto(ctx),
    fullAccess: sandbox?.mode === 'danger-full-access',
    canAsk: session !== undefined && approvalPolicyOf(ctx, session) === 'ask',
    rootCanAsk: root !== undefined && approvalPolicyOf(ctx, root) === 'ask',
    hostPort: ctx.get('webServer')?.port,
  }
}

/**
 * @param {Context} ctx
 * @param {Session | undefined} session
 */
export function workspaceOf(ctx, session) {
  return ctx.get('sandboxPolicy')?.resolve({ session }).workspaceRoot ?? session?.header.cwd ?? process.cwd()
}

/**
 * The text of the newest message that the user wrote. An older one never stands in for one that has no text.
 * @param {Session} session
 */
export function latestUserMessage(session) {
  // A child's prompt is marked as the user's, though a model wrote it.
  if (isChild(session)) return undefined
  const message = newestUserMessage(session)
  return (message && textOf(message.data.content)) || undefined
}

/** @param {readonly Block[]} blocks */
export function textOf(blocks) {
  return blocks.flatMap(block => (block.type === 'text' ? [block.text] : [])).join('\n')
}

/**
 * The presets that the user's table defines.
 * @param {Context} ctx
 */
export function presetNames(ctx) {
  return (ctx.get('permissionPresets')?.names ?? []).filter(name => name !== 'auto' || !reservesAuto(ctx))
}

/**
 * What DSH's menu calls each preset.
 * @param {Context} ctx
 */
export function presetLabels(ctx) {
  return Object.fromEntries(presetNames(ctx).map(name => [name, ctx.get('permissionPresets')?.optionOf?.(name).name ?? name]))
}

/**
 * @param {Context} ctx
 * @param {(session: string) => void} listener
 */
export function onSessionEnd(ctx, listener) {
  listen(ctx, 'agent/disposed', ({ agent }) => listener(agent.session.id))
  listen(ctx, 'session/disposed', session => listener(session.id))
}

/**
 * Calls `listener` when a turn starts, and when it ends or is cancelled.
 * @param {Context} ctx
 * @param {(session: string) => void} listener
 */
export function onTurnBoundary(ctx, listener) {
  listen(ctx, 'session/event', (session, { type }) => {
    if (type === 'turn/start' || type === 'turn/end') listener(session.id)
  })
}

/**
 * `current` takes the session from DSH 0.1.2, and its events before. Each version throws on the other's argument.
 * @param {Context} ctx
 * @param {Session} session
 */
function presetOf(ctx, session) {
  for (const argument of [session, session.events]) {
    try {
      const preset = argument && ctx.get('permissionPresets')?.current(argument)
      if (typeof preset === 'string') return preset
    } catch {
      // With no preset, calls are watched and none is allowed automatically. `/warrant` says so.
    }
  }
  return undefined
}

/**
 * `effectivePolicy` is not public. Without it, this does what it does: the session's override, else the config.
 * @param {Context} ctx
 * @param {Session} session
 */
function approvalPolicyOf(ctx, session) {
  const approval = ctx.get('approval')
  return approval?.effectivePolicy?.(session) ?? approval?.overrideOf?.(session) ?? approval?.config?.policy
}

/**
 * A session that the user forked has a parent too, but is no child.
 * @param {Session} session
 */
function isChild(session) {
  return session.header.origin === 'subagent'
}

/**
 * The furthest ancestor that is loaded. That is still a child if its parent is gone.
 * @param {Context} ctx
 * @param {Session} session
 */
function rootOf(ctx, session) {
  const lineage = new Set([session])
  let root = session
  while (isChild(root)) {
    const parent = ctx.get('sessions')?.get(root.header.parentSession ?? '')
    if (parent === undefined || lineage.has(parent)) break
    lineage.add(parent)
    root = parent
  }
  return root
}

/**
 * Newer versions of DSH keep the name `auto` for a preset of their own, in which DSH reviews calls itself.
 * @param {Context} ctx
 */
function reservesAuto(ctx) {
  return ctx.get('permissionPresets')?.registerAuto !== undefined
}
