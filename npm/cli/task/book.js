// What the commands that reach the store share.
import { statSync } from 'node:fs'
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { visible, visibleJson } from '../text/visible.js'
import { UsageError } from '../usage.js'

export const BOOK_OPTIONS = /** @type {const} */ ({
  workspace: { type: 'string', default: '.' },
  json: { type: 'boolean', default: false },
})

export const BOOK_HELP = `      --workspace <dir>   The folder that DSH works in (default: the current folder)
      --json              Print JSON
  -h, --help              Show this help`

/** @param {string} workspace */
export async function openBook(workspace) {
  const { TaskBook } = await import('../../native/index.js')
  return new TaskBook(resolve(process.env.DSH_HOME || join(homedir(), '.dsh')), resolve(workspace))
}

/**
 * A task for a mistyped folder would govern nothing.
 * @param {string} workspace
 */
export function requireFolder(workspace) {
  if (!statSync(workspace, { throwIfNoEntry: false })?.isDirectory()) {
    throw new UsageError(`the workspace ${resolve(workspace)} is not a folder`)
  }
}

/** @param {string[]} lines */
export function printLines(lines) {
  process.stdout.write(lines.map((line) => `${visible(line)}\n`).join(''))
}

/** @param {unknown} value */
export function printJson(value) {
  process.stdout.write(`${visibleJson(value)}\n`)
}
