import { createRequire } from 'node:module'
import * as audit from './commands/audit.js'
import * as check from './commands/check.js'
import * as doctor from './commands/doctor.js'
import * as replay from './commands/replay.js'
import * as rules from './commands/rules.js'
import * as setup from './commands/setup.js'
import * as task from './commands/task.js'
import { Status } from './status.js'
import { visible } from './text/visible.js'
import { parse, UsageError } from './usage.js'

/**
 * @typedef {object} Command
 *   Imports the addon only once it runs, so that help works without one.
 * @property {string} summary
 * @property {(args: string[]) => Promise<number>} run resolves to the exit status
 */

/** @type {Map<string, Command>} */
const COMMANDS = new Map(Object.entries({ check, rules, replay, audit, task, setup, doctor }))

const HELP = `Usage: dsh-warrant <command> [options]

Commands:
${[...COMMANDS].map(([name, { summary }]) => `  ${name.padEnd(15)}${summary}`).join('\n')}

Options:
  -h, --help     Show this help, or after a command that command's help
  -V, --version  Show the version
`

/**
 * @param {string[]} args
 * @returns {Promise<number>} the exit status
 */
export async function main(args) {
  const [name = '', ...rest] = args
  const command = COMMANDS.get(name)
  try {
    return command ? await command.run(rest) : runWithoutCommand(args)
  } catch (error) {
    console.error(`dsh-warrant: ${visible(error instanceof Error ? error.message : String(error))}`)
    if (!(error instanceof UsageError)) return Status.failure
    console.error(`See \`dsh-warrant ${command ? `${name} ` : ''}--help\`.`)
    return Status.usage
  }
}

/** @param {string[]} args */
function runWithoutCommand(args) {
  const { values, positionals } = parse({
    args,
    allowPositionals: true,
    options: { help: { type: 'boolean', short: 'h' }, version: { type: 'boolean', short: 'V' } },
  })
  if (positionals.length > 0) throw new UsageError(`expected a command, such as check, but got '${args[0]}'`)

  if (values.help) process.stdout.write(HELP)
  else if (values.version) process.stdout.write(`${createRequire(import.meta.url)('../../package.json').version}\n`)
  else throw new UsageError('expected a command, such as check')
  return Status.success
}
