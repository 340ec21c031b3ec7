import { parseArgs } from 'node:util'

/** The command line, or the input, is not what the command takes. */
export class UsageError extends Error {}

/**
 * `parseArgs`, with its complaints as usage errors.
 *
 * @template {import('node:util').ParseArgsConfig} T
 * @param {T} config
 */
export function parse(config) {
  try {
    return parseArgs(config)
  } catch (cause) {
    throw new UsageError(/** @type {Error} */ (cause).message, { cause })
  }
}
