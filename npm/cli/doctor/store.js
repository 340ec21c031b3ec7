import { accessSync, constants, existsSync, statfsSync, statSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { messageOf } from '../../host/process.js'
import { counted } from '../text/numbers.js'
import { NEEDS_ADDON, ok, problem, warning } from './finding.js'

/** @import { OpenTask } from '../../native/index.js' */
/** @import { Native } from './finding.js' */

const OPEN_TO_OTHERS = constants.S_IRWXG | constants.S_IRWXO
/** With less free space a write may fail. Below the same amount, the engine lets agents under a task only read. */
const FULL_BYTES = 128 * 1024
/** Several hundred thousand records. Checking the chain then takes seconds. */
const LARGE_MB = 500
const GIVE_UP = '`dsh-warrant task close --workspace <dir>`'

/**
 * @param {string} dshHome
 * @param {Native} native
 */
export function checkStore(dshHome, native) {
  const file = join(dshHome, 'warrant', 'warrant.db')
  // SQLite writes files beside the store, and a missing folder is made in the nearest that exists.
  const folder = nearestFolder(dirname(file))
  const contents = native ? checkContents(dshHome, file, native) : [NEEDS_ADDON]
  return [...contents, ...checkAccess(dshHome, folder, file), ...checkRoom(folder), ...checkSize(file)]
}

/**
 * @param {string} dshHome
 * @param {string} file
 * @param {NonNullable<Native>} native
 */
function checkContents(dshHome, file, { openTasks, verifyAudit }) {
  const tasks = openTasks(dshHome)
  try {
    const { records, fault } = verifyAudit(dshHome)
    const lost = tasks.filter((task) => task.lost).map(lostTask)
    if (!fault) return [ok('store', `It holds ${counted(records, 'record')}, and the chain is whole.`), ...lost]
    const fix = `Find out who changed it, and restore a backup. Or ${startAfresh(tasks)}`
    return [problem('store-chain', `The chain is broken: ${fault.message}.`, fix, file), ...lost]
  } catch (error) {
    const fix = `Mend that cause, or restore a backup. Or ${startAfresh(tasks)}`
    return [problem('store-unreadable', `Nothing is allowed automatically: ${messageOf(error)}.`, fix, file)]
  }
}

/** @param {OpenTask} task */
function lostTask({ taskId, workspace }) {
  const message = `Task ${taskId} is open in ${workspace}, but the store does not hold it. An agent that it governs can only read.`
  return problem('task-lost', message, `Restore the store from a backup, or give the task up with ${GIVE_UP}.`)
}

/** @param {OpenTask[]} tasks */
function startAfresh(tasks) {
  const move = 'stop DSH, and move this file and its -wal and -shm files elsewhere. DSH then starts a new store.'
  if (tasks.length === 0) return `${move} No open task is known, but any that the file holds is dropped.`
  const names = tasks.map(({ taskId, workspace }) => `${taskId} in ${workspace}`).join(', ')
  return `${move} That drops ${counted(tasks.length, 'open task')}: ${names}. Each workspace then stays read-only until you run ${GIVE_UP}.`
}

/**
 * @param {string} dshHome
 * @param {string} folder
 * @param {string} file
 */
function checkAccess(dshHome, folder, file) {
  const beside = [`${file}-wal`, `${file}-shm`, join(dirname(file), 'warrant.lock')]
  const written = [folder, file, ...beside, nearestFolder(join(dshHome, 'warrant-tasks'))]
  const locked = written.find((path) => existsSync(path) && !isWritable(path))
  if (locked) {
    const message = 'You cannot write here, so nothing is recorded or allowed automatically, and agents under a task can only read.'
    return [problem('store-read-only', message, 'Make it yours, and writable. Do not run DSH with sudo.', locked)]
  }
  if (!existsSync(file) || process.platform === 'win32' || !(statSync(file).mode & OPEN_TO_OTHERS)) return []
  return [warning('store-shared', 'Other users have access to the store.', 'Give it the mode 600 with `chmod`.', file)]
}

/** @param {string} file */
function checkSize(file) {
  const megabytes = existsSync(file) ? Math.round(statSync(file).size / 2 ** 20) : 0
  if (megabytes <= LARGE_MB) return []
  const fix = 'Remove old records with `dsh-warrant audit prune --before 90d`, or set `auditMaxDays` on the `warrant` row.'
  return [warning('store-large', `The store has grown to ${megabytes} MB.`, fix, file)]
}

/** @param {string} folder */
function checkRoom(folder) {
  const { blocks, bavail, bsize } = statfsSync(folder)
  // Some file systems report no size at all.
  if (blocks === 0 || bavail * bsize >= FULL_BYTES) return []
  const message = 'The disk is full, so nothing is recorded or allowed automatically, and agents under a task can only read.'
  const fix = 'Free some room on it, or remove old records, as with `dsh-warrant audit prune --before 30d`.'
  return [problem('store-full', message, fix, folder)]
}

/**
 * @param {string} path
 * @returns {string}
 */
function nearestFolder(path) {
  return existsSync(path) || dirname(path) === path ? path : nearestFolder(dirname(path))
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
