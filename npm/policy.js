// This is also the entry `dsh-warrant/policy`, which loads sooner than the whole plugin. That suits a short-lived hook.
import { Assessor } from './native/binding.js'

/** @import { PolicyAssessment } from './native/binding.js' */
/** @import { AssessContext, PolicyConfig, PolicyOptions, ToolCall } from './types/policy.js' */

/**
 * Not a private field: that would show in the types, and a caller's mock could then not be typed as a `Policy`.
 * @type {WeakMap<Policy, Assessor>}
 */
const assessors = new WeakMap()

/** Reads what a tool call does, without running it. */
export class Policy {
  /**
   * Throws on bad config, naming the key, and on a rules file that is missing or has a fault.
   * @param {PolicyConfig | null} [config]
   * @param {PolicyOptions} [options]
   */
  constructor(config, options) {
    const { rulesFile, ...others } = options ?? {}
    const [unknownKey] = Object.keys(others)
    if (unknownKey !== undefined) throw new Error(`${unknownKey}: is not an option; the only one is rulesFile`)
    assessors.set(this, new Assessor(config, rulesFile))
  }

  /**
   * Judges one call. Input that cannot be read is never routine, and is a violation if there is an `authority`.
   * @param {ToolCall} call
   * @param {AssessContext} context
   * @returns {PolicyAssessment}
   */
  assess(call, context) {
    const json = /** @type {Assessor} */ (assessors.get(this)).assess(
      field(call, 'tool'),
      field(call, 'arguments'),
      field(context, 'workspace'),
      field(context, 'home'),
      field(context, 'cwd'),
      field(context, 'branch'),
      field(context, 'dshHome'),
      field(context, 'temp'),
      field(context, 'authority'),
    )
    return JSON.parse(json)
  }
}

/**
 * For a getter that throws, this gives a value that the engine refuses.
 * @template Fields
 * @param {Fields} object
 * @param {keyof Fields} name
 */
function field(object, name) {
  try {
    return object?.[name]
  } catch {
    return Symbol('unreadable')
  }
}
