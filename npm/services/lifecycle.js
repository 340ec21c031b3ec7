// A task's lifecycle, as the library offers it.
import * as native from '../native/index.js'
import { frozen } from './frozen.js'

/** @import { LifecycleAction, LifecycleState, TransitionResult } from '../native/index.js' */

export const LIFECYCLE_STATES = frozen(native.lifecycleStates())
export const LIFECYCLE_ACTIONS = frozen(native.lifecycleActions())

/**
 * What the lifecycle says of one move. No task is touched.
 * @param {LifecycleState} from
 * @param {LifecycleAction} action
 * @returns {TransitionResult} deeply frozen
 */
export function transition(from, action) {
  return frozen(native.transition(String(from), String(action)))
}

/**
 * @param {LifecycleState} from
 * @param {LifecycleAction} action
 * @returns {LifecycleState | undefined} nothing if the move is illegal
 */
export function nextState(from, action) {
  const result = transition(from, action)
  return result.ok ? result.to : undefined
}
