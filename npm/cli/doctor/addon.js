import { spawnSync } from 'node:child_process'
import { realpathSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath, pathToFileURL } from 'node:url'
import { ok, problem } from './finding.js'

const THIS_COPY = realpathSync(fileURLToPath(new URL('../../..', import.meta.url)))

const LOAD = 'import(process.argv[1]).catch((error) => { process.exitCode = 1; console.log(error.message) })'

/** @param {string} [folder] of a copy of this package */
export function checkAddon(folder = THIS_COPY) {
  // In a process of its own, because loading a file that was cut short ends the process with a signal.
  const entry = pathToFileURL(join(folder, 'npm/native/index.js')).href
  const { status, signal, stdout } = spawnSync(process.execPath, ['--eval', LOAD, entry], { encoding: 'utf8' })
  if (status === 0) return ok('addon', `It loads on ${process.platform}-${process.arch}.`)
  const message = stdout?.trim() || `Loading the native addon ended Node with ${signal ?? `status ${status}`}.`
  return problem('addon', message, 'Install dsh-warrant again, as docs/install.md says.', folder)
}

/**
 * A profile may hold another copy than the one that this command runs from.
 * @param {string} folder
 */
export function checkOtherCopy(folder) {
  return realpathSync(folder) === THIS_COPY ? [] : [checkAddon(folder)].filter(({ level }) => level !== 'ok')
}
