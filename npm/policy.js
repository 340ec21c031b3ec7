// Also `dsh-warrant/policy`: for a short-lived program, such as a hook, that should not wait for the plugin to load.
import { Assessor } from './native/binding.js'

/** @import { AssessContext, Assessment, Effect, PolicyConfig, Reason, RuleMatch, ToolCall } from './native/binding.js' */

/**
 * @typedef {object} PolicyOptions
 * @property {string} [rulesFile] the path of a rules file, which is read once
 */

/**
 * With a rules file, `rules` is what it says of the call. That leaves `risk` as it is.
 * @typedef {Assessment & { rules?: { effect?: RuleMatch['effect'], matches: RuleMatch[] } }} PolicyAssessment
 */

/**
 * A private field would show in the types, which a caller's own stand-in for a `Policy` could then not meet.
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
    const packed = /** @type {Assessor} */ (assessors.get(this)).assess(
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
    return new Unpacker(packed).assessment()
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

/** Reads what crates/node/src/packed.rs writes. */
class Unpacker {
  #packed
  #at = 0

  /** @param {string} packed */
  constructor(packed) {
    this.#packed = packed
  }

  assessment() {
    const assessment = /** @type {PolicyAssessment} */ ({
      risk: this.#text(),
      effects: this.#list(this.#effect),
      reasons: this.#list(this.#reason),
      violations: this.#list(this.#reason),
    })
    if (this.#at < this.#packed.length) assessment.rules = this.#rules()
    return assessment
  }

  #rules() {
    const effect = /** @type {RuleMatch['effect'] | ''} */ (this.#text())
    return { ...(effect && { effect }), matches: this.#list(this.#match) }
  }

  #match() {
    const match = { id: this.#text(), effect: this.#text(), message: this.#text(), instead: this.#text() }
    return this.#located(/** @type {RuleMatch} */ (match))
  }

  #effect() {
    const effect = /** @type {Effect} */ ({ kind: this.#text(), target: this.#text() })
    const zone = /** @type {Effect['zone']} */ (this.#text())
    if (zone) effect.zone = zone
    return this.#located(effect)
  }

  #reason() {
    const reason = { rule: this.#text(), risk: this.#text(), message: this.#text(), instead: this.#text() }
    return this.#located(/** @type {Reason} */ (reason))
  }

  /**
   * @template {Effect | Reason | RuleMatch} Finding
   * @param {Finding} finding
   */
  #located(finding) {
    const span = { start: this.#number(), end: this.#number() }
    if (span.end > 0) finding.span = span
    return finding
  }

  /**
   * @template Item
   * @param {(this: Unpacker) => Item} unpack
   */
  #list(unpack) {
    const items = []
    for (let left = this.#number(); left > 0; left--) items.push(unpack.call(this))
    return items
  }

  #text() {
    const length = this.#number()
    return this.#packed.slice(this.#at, (this.#at += length))
  }

  #number() {
    return this.#packed.charCodeAt(this.#at++) * 2 ** 16 + this.#packed.charCodeAt(this.#at++)
  }
}
