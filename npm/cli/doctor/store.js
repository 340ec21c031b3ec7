import { accessSync, constants, existsSync, statSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { messageOf } from '../../host/process.js'
import { counted } from '../text/numbers.js'
import { NEEDS_ADDON, ok, problem, warning } from './finding.js'

/** @import { Native } from './finding.js' */

const OPEN_TO_OTHERS = constants.S_IRWXG | constants.S_IRWXO
const START_AFRESH = 'stop DSH, and move this file and its -wal and -shm files elsewhere. DSH then starts a new store.'

/**
 * @param {string} dshHome
 * @param {Native} native
 */
export function checkStore(dshHome, native) {
  const file = join(dshHome, 'warrant', 'warrant.db')
  return [native ? checkChain(dshHome, file, native) : NEEDS_ADDON, ...checkAccess(file)]
}

/**
 * @param {string} dshHome
 * @param {string} file
 * @param {NonNullable<Native>} native
 */
function checkChain(dshHome, file, { verifyAudit }) {
  try {
    const { records, fault } = verifyAudit(dshHome)
    if (!fault) return ok('store', `It holds ${counted(records, 'record')}, and the chain is whole.`)
    const fix = `Find out who changed it, and restore a backup. Or ${START_AFRESH}`
    return problem('store-chain', `The chain is broken: ${fault.message}.`, fix, file)
  } catch (error) {
    const fix = `Mend that cause, or restore a backup. Or ${START_AFRESH}`
    return problem('store-unreadable', `Nothing is allowed automatically: ${messageOf(error)}.`, fix, file)
  }
}

/** @param {string} file */
function checkAccess(file) {
  // SQLite writes files beside the store, and a missing folder is made in the nearest that exists.
  let folder = dirname(file)
  while (!existsSync(folder) && dirname(folder) !== folder) folder = dirname(folder)
  const exists = existsSync(file)
  const locked = (exists ? [folder, file] : [folder]).find((path) => !isWritable(path))
  if (locked) {
    const message = 'You cannot write here, so nothing is recorded or allowed automatically.'
    return [problem('store-read-only', message, 'Make it yours, and writable. Do not run DSH with sudo.', locked)]
  }
  if (!exists || process.platform === 'win32' || !(statSync(file).mode & OPEN_TO_OTHERS)) return []
  return [warning('store-shared', 'Other users have access to the store.', 'Give it the mode 600 with `chmod`.', file)]
}

/** @param {string} path */
function isWritable(path) {
  try {
    accessSync(path, constants.W_OK)
    return true
  } catch {
    return false
  }
}
