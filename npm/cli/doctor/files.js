// Reads DSH's files as strictly as DSH does, so that a file that DSH would refuse is reported.
import { existsSync, readFileSync } from 'node:fs'
import { LineCounter, parseDocument } from 'yaml'
import { stringifyString } from 'yaml/util'
import { messageOf } from '../../host/process.js'
import { problem } from './finding.js'

/** A `!!js` value, which only DSH can work out. */
export class Expression {
  /** @param {string} source */
  constructor(source) {
    this.source = source
  }
}

/** @type {import('yaml').ScalarTag} */
const JS_TAG = {
  tag: 'tag:yaml.org,2002:js',
  resolve: (source) => new Expression(source),
  identify: (value) => value instanceof Expression,
  stringify: ({ type, value, comment }, ...rest) =>
    stringifyString({ type, comment, value: /** @type {Expression} */ (value).source }, ...rest),
}

export class Unreadable extends Error {
  /**
   * @param {string} file
   * @param {string} cause
   * @param {string} [fix]
   */
  constructor(file, cause, fix = 'Mend the file, and save it as UTF-8 without a byte order mark.') {
    super(`${file}: ${cause}`)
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

/**
 * @param {string} file only named in errors
 * @param {string} text with no byte order mark
 * @param {import('yaml').ParseOptions} [options]
 * @returns {import('yaml').Document} with its comments
 */
export function parseYaml(file, text, options) {
  if (text.includes('\0')) throw new Unreadable(file, 'it is not UTF-8 text')
  const lineCounter = new LineCounter()
  const document = parseDocument(text, { customTags: [JS_TAG], lineCounter, ...options })
  const fault = document.errors[0] ?? document.warnings.find(({ code }) => code === 'TAG_RESOLVE_FAILED')
  if (!fault) return document
  if (/^\[\]/m.test(text) && /^- /m.test(text)) {
    throw new Unreadable(file, 'it holds both entries and `[]`, the empty list', 'Delete the line `[]`.')
  }
  // The parser's message would quote the text around the fault, which may hold a key.
  const cause = fault.code.toLowerCase().replaceAll('_', ' ')
  throw new Unreadable(file, `line ${lineCounter.linePos(fault.pos[0]).line} is not valid YAML (${cause})`)
}

/**
 * Drops a byte order mark. The addon's decoder is not used: it also takes UTF-16, which DSH does not, and `doctor` and
 * `setup` must work without the addon.
 * @param {string} text
 */
export function withoutMark(text) {
  return new TextDecoder().decode(Buffer.from(text))
}

/** @param {string} file */
function readYaml(file) {
  return read(file, (text) => parseYaml(file, withoutMark(text)).toJS())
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
    throw error instanceof Unreadable ? error : new Unreadable(file, messageOf(error))
  }
}
