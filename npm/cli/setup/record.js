// The defaults that `setup` replaced, so that `--remove` can put them back. A comment would not last: DSH rewrites the
// `permission` row when a default is chosen on its page.
import { join, relative } from 'node:path'
import { readManifest } from '../doctor/files.js'
import { AUTO_TIER } from '../doctor/table.js'
import { readText, textChange } from './change.js'

/** @typedef {{ now?: string, was?: string }} Replacement A file's default preset, after and before. Either may be none. */

export class SetupRecord {
  #dshHome
  #file
  #text
  /** @type {Record<string, Replacement>} by path from DSH's home */
  #replaced

  /** @param {string} dshHome */
  constructor(dshHome) {
    this.#dshHome = dshHome
    this.#file = join(dshHome, 'warrant', 'setup.json')
    this.#text = readText(this.#file)
    this.#replaced = this.#text === undefined ? {} : readManifest(this.#file)
  }

  /**
   * @param {string} file
   * @param {string | undefined} was
   * @param {string | undefined} now
   */
  note(file, was, now) {
    const key = relative(this.#dshHome, file)
    const isOthers = was !== undefined && ![AUTO_TIER, now, this.#replaced[key]?.now].includes(was)
    const earlier = isOthers ? was : this.#replaced[key]?.was
    // Usually there was no default before and the new one is `sandboxed-auto`. That needs no record.
    if (earlier !== undefined || (now ?? AUTO_TIER) !== AUTO_TIER) this.#replaced[key] = { was: earlier, now }
  }

  /**
   * @param {string} file
   * @returns {Replacement}
   */
  of(file) {
    return this.#replaced[relative(this.#dshHome, file)] ?? { now: AUTO_TIER }
  }

  /** @param {string} file */
  forget(file) {
    delete this.#replaced[relative(this.#dshHome, file)]
  }

  changes() {
    const isEmpty = Object.keys(this.#replaced).length === 0
    return textChange(this.#file, this.#text, isEmpty ? undefined : `${JSON.stringify(this.#replaced)}\n`)
  }
}
