// A task's authority, as the library offers it.
import * as native from '../native/index.js'
import { frozen } from './frozen.js'

/** @import { AuthorityResult } from '../native/index.js' */

/**
 * Checks an authority, and fills in its defaults. Returns for any input.
 * @param {unknown} input
 * @returns {AuthorityResult} deeply frozen
 */
export function validateAuthority(input) {
  return frozen(native.validateAuthority(input))
}

/**
 * Checks what a provider resolved to. The snapshot is validated again, and its `source` must be `kind`.
 * @param {unknown} raw
 * @param {string} kind
 * @returns {AuthorityResult} deeply frozen
 */
export function normalizeProviderResult(raw, kind) {
  return frozen(native.normalizeProviderResult(raw, String(kind)))
}

/** Provides an authority that is written in a config. */
export class ConfigAuthorityProvider {
  /** @readonly */
  kind = 'config'
  #raw

  /** @param {unknown} raw */
  constructor(raw) {
    this.#raw = raw
  }

  /** @returns {AuthorityResult} */
  resolve() {
    return validateAuthority(this.#raw)
  }
}
