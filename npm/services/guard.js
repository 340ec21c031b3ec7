// The guard's rule for a tool, as the library offers it.
import { toolDenial } from '../native/index.js'

/** @import { Authority, LifecycleState } from '../native/index.js' */

/**
 * Judges a tool by its name alone. Inside RUNNING its arguments count too: `Policy.assess` reads those.
 * @param {string} toolName
 * @param {LifecycleState} state
 * @param {Authority | null | undefined} authority
 * @returns {string | undefined} the denial, which starts with its code
 */
export function evaluateGovernanceToolPolicy(toolName, state, authority) {
  return toolDenial(String(toolName), String(state), Boolean(authority)) ?? undefined
}
