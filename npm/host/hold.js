// The bundle's patch makes DSH's agent loop wait for two services, so that no agent starts before the guard does.
// While the plugin is switched off, rows.js does not run to provide them, so this file provides placeholders.
import { isRowEnabled, warn } from './process.js'

/** @import { Context } from './types.js' */

export const WARRANT_ROW = { id: 'warrant', name: 'dsh-warrant' }

const AGENT_LOOP_ROW = { id: 'agent-loop', name: '@deepseek-ai/dsh-agent-loop' }
const AWAITED = /** @type {const} */ (['warrantReady', 'warrantTasksReady'])

/**
 * Lets agents start, and says so, if the user has switched the plugin off. A row that is on and failed to load
 * keeps them waiting.
 * @param {Context} ctx
 */
export function releaseAgentsIfOff({ root }) {
  const isWaiting = isRowEnabled(root, AGENT_LOOP_ROW) && AWAITED.every(name => !root.get(name))
  if (!isWaiting || isRowEnabled(root, WARRANT_ROW)) return
  // On the root context, which outlives the bundle: the loop goes on waiting after the patch is gone.
  for (const name of AWAITED) {
    const withdraw = root.provide(name, { withdraw: () => withdraw() })
  }
  warn(root, 'the plugin is switched off. No call is checked or recorded, and no rule or task holds.')
}

/**
 * Makes agents wait again, now that the plugin is back.
 * @param {Context} ctx
 */
export function holdAgents({ root }) {
  for (const name of AWAITED) root.get(name)?.withdraw?.()
}
