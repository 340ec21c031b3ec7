import { createRequire } from 'node:module'
import * as audit from './commands/audit.js'
import * as check from './commands/check.js'
import * as doctor from './commands/doctor.js'
import * as replay from './commands/replay.js'
import * as report from './commands/report.js'
import * as rules from './commands/rules.js'
import * as setup from './commands/setup.js'
import * as task from './commands/task.js'
import * as undo from './commands/undo.js'
import { Status } from './status.js'
import { visible } from './text/visible.js'
import { HelpRequest, listed, parse, UsageError } from './usage.js'

/** @type {Map<string, import('./usage.js').Command>} */
const COMMANDS = new Map(Object.entries({ report, undo, check, rules, replay, audit, task, setup, doctor }))

const HELP = `Usage: dsh-warrant <command> [options]

Commands:
${listed(COMMANDS)}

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
    if (error instanceof HelpRequest) {
      process.stdout.write(error.message)
      return Status.success
    }
    console.error(`dsh-warrant: ${visible(error instanceof Error ? error.message : String(error))}`)
    if (!(error instanceof UsageError)) return Status.failure
    console.error(`See \`dsh-warrant ${command ? `${name} ` : ''}--help\`.`)
    return Status.usage
  }
}

/** @param {string[]} args */
function runWithoutCommand(args) {
  const { values, positionals } = parse(HELP, { args, allowPositionals: true, options: { version: { type: 'boolean', short: 'V' } } })
  if (positionals.length > 0) throw new UsageError(`expected a command, such as check, but got '${args[0]}'`)
  if (!values.version) throw new UsageError('expected a command, such as check')
  process.stdout.write(`${createRequire(import.meta.url)('../../package.json').version}\n`)
  return Status.success
}
