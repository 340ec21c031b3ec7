// Connects the task rows to an engine: the `warrant` row's, or on a bare cordis context one in memory.
import { homedir } from 'node:os'
import { Engine } from '../native/index.js'
import { WARRANT_ROW } from './hold.js'
import { dshHome, isRowEnabled, warnerOf } from './process.js'
import { workspaceOf } from './sessions.js'

/** @import { Caller } from '../native/index.js' */
/** @import { Context, Session, TaskHost } from './types.js' */

/** @type {WeakMap<object, TaskHost>} */
const bareHosts = new WeakMap()

/**
 * @param {Context} ctx a task row's
 * @returns {TaskHost}
 */
export function taskHost(ctx) {
  const provided = ctx.get('warrantTasks')
  if (provided) return provided
  // An engine in memory would forget at the next restart that a task is finished, and the agent could edit again.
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
  const engine = new Engine(homedir(), dshHome(ctx), warnerOf(ctx), true)
  return { governance: engine.governance(), bareEngine: engine, loaded: row => () => engine.switchOff(row) }
}
