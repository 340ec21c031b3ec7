import { parseArgs } from 'node:util'

/** The command line, or the input, is not what the command takes. */
export class UsageError extends Error {}

/** Not a failure: the user asked for help, which is its message. */
export class HelpRequest extends Error {}

/**
 * @typedef {object} Command
 *   Imports the addon only once it runs, so that help works without one.
 * @property {string} [summary]
 * @property {(args: string[]) => Promise<number>} run resolves to the exit status
 */

/**
 * `parseArgs`, with its complaints as usage errors, and with `--help`.
 *
 * @template {import('node:util').ParseArgsConfig & { args: string[] }} T
 * @param {string} help
 * @param {T} config
 */
export function parse(help, config) {
  const options = config.args.slice(0, config.args.includes('--') ? config.args.indexOf('--') : undefined)
  if (options.includes('--help') || options.includes('-h')) throw new HelpRequest(help)
  try {
    return parseArgs(config)
  } catch (cause) {
    throw new UsageError(/** @type {Error} */ (cause).message, { cause })
  }
}

/** @param {Map<string, Command>} commands */
export const listed = (commands) => [...commands].map(([name, { summary }]) => `  ${name.padEnd(15)}${summary}`).join('\n')
