// Also `dsh-warrant/policy`: for a short-lived program, such as a hook, that should not wait for the plugin to load.
import { Assessor } from './native/binding.js'

/** @import { AssessContext, Assessment, Effect, PolicyConfig, Reason, ToolCall } from './native/binding.js' */

/**
 * A private field would show in the types, which a caller's own stand-in for a `Policy` could then not meet.
 * @type {WeakMap<Policy, Assessor>}
 */
const assessors = new WeakMap()

/** Reads what a tool call does, without running it. */
export class Policy {
  /**
   * Throws on bad config, naming the key.
   * @param {PolicyConfig | null} [config]
   */
  constructor(config) {
    assessors.set(this, new Assessor(config))
  }

  /**
   * Judges one call. Input that cannot be read is never routine, and is a violation if there is an `authority`.
   * @param {ToolCall} call
   * @param {AssessContext} context
   * @returns {Assessment}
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
    return /** @type {Assessment} */ ({
      risk: this.#text(),
      effects: this.#list(this.#effect),
      reasons: this.#list(this.#reason),
      violations: this.#list(this.#reason),
    })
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
   * @template {Effect | Reason} Finding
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
