// A change to one file, worked out before anything is written, so that it can be shown first.
import { isUtf8 } from 'node:buffer'
import { existsSync, mkdirSync, readFileSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { diffLines } from 'diff'

/**
 * @typedef {object} Change
 * @property {string} file
 * @property {string[]} lines each starts with `+` or `-`
 * @property {() => void} apply
 *
 * @typedef {object} Step What the user says yes or no to.
 * @property {string} title
 * @property {Change[]} changes
 * @property {string[]} notes what the user should know, or do by hand
 * @property {string[]} failures what could not be worked out, and why
 */

const PRIVATE_FILE = 0o600
const PRIVATE_FOLDER = 0o700

/**
 * @param {string} file
 * @returns {string | undefined} nothing if there is no such file
 */
export function readText(file) {
  if (!existsSync(file)) return undefined
  const bytes = readFileSync(file)
  if (!isUtf8(bytes)) throw new Error(`${file}: it is not UTF-8, so an edit would garble it. Save it as UTF-8`)
  return bytes.toString()
}

/**
 * @param {string} file
 * @param {string | undefined} before nothing if the file is new
 * @param {string | undefined} after nothing to delete it
 * @returns {Change[]} none if the two are the same
 */
export function textChange(file, before, after) {
  if (before === after) return []
  // Only the changed lines are shown: those around them may hold an API key.
  const lines = diffLines(before ?? '', after ?? '', { stripTrailingCr: true, ignoreNewlineAtEof: true })
    .filter(({ added, removed }) => added || removed)
    .flatMap(({ added, value }) => value.trimEnd().split('\n').map((line) => `${added ? '+' : '-'} ${line}`))
  const apply = () => {
    if (readText(file) !== before) throw new Error(`${file} has changed since it was read. Run this command again.`)
    if (after === undefined) rmSync(file)
    else save(file, after)
  }
  return [{ file, lines, apply }]
}

/**
 * Writes atomically, as a running DSH watches these files. A link to a dotfiles folder stays a link.
 * @param {string} file
 * @param {string} text
 */
function save(file, text) {
  const exists = existsSync(file)
  const path = exists ? realpathSync(file) : file
  const draft = `${path}.${process.pid}.tmp`
  mkdirSync(dirname(path), { recursive: true, mode: PRIVATE_FOLDER })
  try {
    writeFileSync(draft, text, { mode: exists ? statSync(path).mode : PRIVATE_FILE, flag: 'wx' })
    renameSync(draft, path)
  } finally {
    rmSync(draft, { force: true })
  }
}
