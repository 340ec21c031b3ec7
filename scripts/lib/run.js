import { spawnSync } from 'node:child_process'
import { fileURLToPath } from 'node:url'

/** The repository's folder. */
export const root = fileURLToPath(new URL('../..', import.meta.url))

/**
 * Runs one step of a script, and ends the script if the step fails: the program has already said why.
 *
 * @param {string} program
 * @param {string[]} args
 * @param {import('node:child_process').SpawnSyncOptions} [options]
 * @returns {string} standard output, where `options.stdio` pipes it
 */
export function run(program, args, options = {}) {
  const { error, status, stdout } = spawnSync(program, args, { cwd: root, stdio: 'inherit', ...options })
  if (error) console.error(`Cannot run ${program}: ${error.message}. See docs/development.md for what to install.`)
  if (status !== 0) process.exit(status ?? 1)
  return stdout?.toString() ?? ''
}

/**
 * Runs a step for what it prints.
 *
 * @type {typeof run}
 */
export const outputOf = (program, args, options) =>
  run(program, args, { stdio: ['ignore', 'pipe', 'inherit'], maxBuffer: Infinity, ...options }).trim()

/**
 * Ends the script.
 *
 * @param {string} message
 * @returns {never}
 */
export function fail(message) {
  console.error(message)
  process.exit(1)
}
