// Connects the task rows to an engine: the `warrant` row's, or on a bare cordis context one in memory.
import { homedir } from 'node:os'
import { Engine } from '../native/index.js'
import { WARRANT_ROW } from './hold.js'
import { dshHome, isRowEnabled, onRowsChanged } from './process.js'
import { workspaceOf } from './sessions.js'

/** @import { Caller } from '../native/index.js' */
/** @import { Context, Session, TaskHost, TaskRow } from './types.js' */

/** The rows without which the engine cannot know whether a workspace is tasked, or a path protected. */
const ROWS = {
  authority: { id: 'governed-workflow', name: 'dsh-warrant/governance' },
  guard: { id: 'governed-workflow-guard', name: 'dsh-warrant/guard-service' },
  approvals: { id: 'hook-dsh-workspace-approve', name: 'dsh-warrant/workspace-approve' },
}

/** @type {WeakMap<object, TaskHost>} */
const bareHosts = new WeakMap()

/**
 * Provides `warrantTasks` for the task rows, and then `warrantTasksReady`, which the agent loop waits for.
 * @param {Context} ctx
 * @param {Engine} engine
 */
export function provideTasks(ctx, engine) {
  const governance = engine.governance()
  const turnOff = switchesOf(engine)
  /** @type {Set<TaskRow>} */
  const loaded = new Set()
  let ready = false

  // A row whose config is being edited unloads and loads again. What it set stays in between, so no call slips by.
  const followRows = () => {
    const absent = /** @type {TaskRow[]} */ (Object.keys(ROWS)).filter(row => !loaded.has(row))
    const disabled = absent.filter(row => !isRowEnabled(ctx, ROWS[row]))
    for (const row of disabled) turnOff[row]()
    if (ready || disabled.length < absent.length) return
    ready = true
    // Never withdrawn, as that would stop every running agent.
    ctx.provide('warrantTasksReady', true)
  }

  /** @type {TaskHost} */
  const host = {
    governance,
    protectWith: approvals => engine.protectWith(approvals),
    loaded(row) {
      loaded.add(row)
      followRows()
      return () => {
        loaded.delete(row)
        followRows()
      }
    },
  }
  ctx.provide('warrantTasks', host)
  onRowsChanged(ctx, followRows)
  followRows()
}

/**
 * @param {Context} ctx a task row's
 * @returns {TaskHost}
 */
export function taskHost(ctx) {
  const provided = ctx.get('warrantTasks')
  if (provided) return provided
  // Falling back to memory here would lose the freeze at the next restart.
  if (isRowEnabled(ctx, WARRANT_ROW)) throw new Error('this row needs `inject: [warrantTasks]` beside the warrant row')
  const host = bareHosts.get(ctx.root) ?? bareHost(ctx)
  bareHosts.set(ctx.root, host)
  return host
}

/**
 * @param {Context} ctx
 * @param {Session | undefined} session
 * @returns {Caller}
 */
export function callerOf(ctx, session) {
  return session ? { workspace: workspaceOf(ctx, session), session: session.id } : { workspace: process.cwd() }
}

/**
 * @param {Context} ctx
 * @returns {TaskHost}
 */
function bareHost(ctx) {
  const engine = Engine.inMemory(homedir(), dshHome(ctx))
  return { governance: engine.governance(), bareEngine: engine, loaded: row => switchesOf(engine)[row] }
}

/**
 * What takes back the config that each row gave the engine.
 * @param {Engine} engine
 * @returns {Record<TaskRow, () => void>}
 */
function switchesOf(engine) {
  return {
    authority: () => engine.governance().forgetAuthority(),
    guard: () => engine.governance().disableGuard(),
    approvals: () => engine.protectWith(),
  }
}
