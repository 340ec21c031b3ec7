// Output may hold text from an agent or a file, so it is made safe for the terminal.
import { Status } from './status.js'
import { visible, visibleJson } from './text/visible.js'

/** @param {string[]} lines */
const joined = (lines) => lines.map((line) => `${line}\n`).join('')

/** @param {string[]} lines */
export function printLines(lines) {
  process.stdout.write(joined(lines.map(visible)))
}

/** @param {string[]} warnings */
export function printWarnings(warnings) {
  process.stderr.write(joined(warnings.map((warning) => `warning: ${visible(warning)}`)))
}

/** @param {unknown} value */
export function printJson(value) {
  process.stdout.write(joined([visibleJson(value)]))
}

/**
 * Prints a command's result, as JSON or as text, and returns the exit status.
 * @type {(json: boolean | undefined, value: unknown, lines: string[], isWell?: boolean) => number}
 */
export const report = (json, value, lines, isWell = true) => {
  if (json) printJson(value)
  else printLines(lines)
  return isWell ? Status.success : Status.failure
}

/**
 * Prints part of a long list, and waits for the reader to take it.
 *
 * @param {string[]} lines that are already safe to print
 * @returns {Promise<boolean>} false once the reader has left
 */
export function printPage(lines) {
  return new Promise((resolve) => process.stdout.write(joined(lines), (error) => resolve(!error)))
}
