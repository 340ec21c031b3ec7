// What the commands that reach the store share.
import { statSync } from 'node:fs'
import { resolve } from 'node:path'
import { dshHomeOfEnvironment as dshHome } from '../../host/process.js'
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
  return new TaskBook(dshHome(), resolve(workspace))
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
