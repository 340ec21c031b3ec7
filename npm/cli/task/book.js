// What the commands that reach the store share.
import { statSync } from 'node:fs'
import { resolve } from 'node:path'
import { dshHomeOfEnvironment as dshHome } from '../../host/process.js'
import { UsageError } from '../usage.js'

export const BOOK_OPTIONS = /** @type {const} */ ({
  workspace: { type: 'string' },
  json: { type: 'boolean', default: false },
})

export const BOOK_HELP = `      --workspace <dir>   The task's folder (default: the project around the current folder)
      --json              Print JSON
  -h, --help              Show this help`

/**
 * The book of the task that governs the folder.
 * @param {string | undefined} workspace
 */
export async function openBook(workspace) {
  const { TaskBook } = await import('../../native/index.js')
  return new TaskBook(dshHome(), resolve(workspace ?? '.'), workspace === undefined ? 'project' : 'governing-task')
}

/**
 * The book in which to start one.
 * @param {string | undefined} workspace
 */
export async function openNewBook(workspace) {
  const { TaskBook } = await import('../../native/index.js')
  if (workspace === undefined) return new TaskBook(dshHome(), resolve('.'), 'new-task')
  requireFolder(workspace)
  return new TaskBook(dshHome(), resolve(workspace))
}

/**
 * A task for a mistyped folder would govern nothing.
 * @param {string} workspace
 */
function requireFolder(workspace) {
  if (!statSync(workspace, { throwIfNoEntry: false })?.isDirectory()) {
    throw new UsageError(`the workspace ${resolve(workspace)} is not a folder`)
  }
}
