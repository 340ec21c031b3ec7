// Reads DSH's files as DSH does, so that what it cannot read is reported and not mended on the way.
import { existsSync, readFileSync } from 'node:fs'
import { CORE_SCHEMA, defineScalarTag, loadAll, YAMLException } from 'js-yaml'
import { messageOf } from '../../host/process.js'
import { problem } from './finding.js'

/** A `!!js` value, which only DSH can work out. */
export class Expression {}

const schema = CORE_SCHEMA.withTags(
  defineScalarTag('tag:yaml.org,2002:js', { resolve: () => new Expression(), identify: () => false }),
)

export class Unreadable extends Error {
  /**
   * @param {string} file
   * @param {string} cause
   * @param {string} [fix]
   */
  constructor(file, cause, fix = 'Mend the file, and save it as UTF-8 without a byte order mark.') {
    super(cause)
    this.finding = problem('unreadable', `DSH cannot read this file, and does not start: ${cause}.`, fix, file)
  }
}

/** @returns {value is Record<string, any>} */
export function isMapping(/** @type {unknown} */ value) {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

/** @param {string} file a package.json */
export function readManifest(file) {
  const manifest = read(file, JSON.parse)
  if (!isMapping(manifest)) throw new Unreadable(file, 'it is not a JSON object')
  return manifest
}

/** @param {string} file */
export function readSettings(file) {
  const settings = existsSync(file) ? (readYaml(file) ?? {}) : {}
  if (!isMapping(settings)) throw new Unreadable(file, 'it is not a mapping of sections')
  return settings
}

/** @param {string} file a cordis.patch.yml */
export function readPatches(file) {
  const patches = readYaml(file)
  if (!Array.isArray(patches)) {
    throw new Unreadable(file, 'it is not a list', 'Start each entry with `- `. A patch with no entries is `[]`.')
  }
  const isEntry = (/** @type {unknown} */ it) =>
    isMapping(it) && (!it.insert || (Array.isArray(it.insert) && it.insert.every(isMapping)))
  const bad = patches.findIndex((patch) => !isEntry(patch))
  if (bad >= 0) throw new Unreadable(file, `entry ${bad + 1} is neither a row nor an \`insert\` of a list of rows`)
  return /** @type {Record<string, any>[]} */ (patches)
}

/** @param {string} file */
function readYaml(file) {
  const documents = read(file, (text) => loadAll(text, { schema }))
  if (documents.length > 1) throw new Unreadable(file, 'it holds more than one YAML document')
  return documents[0]
}

/**
 * @template T
 * @param {string} file
 * @param {(text: string) => T} parse
 */
function read(file, parse) {
  try {
    return parse(readFileSync(file, 'utf8'))
  } catch (error) {
    // The whole message would quote the lines around the fault, which may hold a key.
    const isYaml = error instanceof YAMLException
    throw new Unreadable(file, isYaml ? `line ${(error.mark?.line ?? 0) + 1}: ${error.reason}` : messageOf(error))
  }
}
