import { createRequire } from 'node:module'
import { Status } from './status.js'
import { visible } from './text/visible.js'
import { HelpRequest, listed, parse, UsageError } from './usage.js'

/** @import { Command } from './usage.js' */

/** Each is a file in `commands`. To load them all takes longer than most of them run. */
const COMMANDS = ['report', 'undo', 'check', 'rules', 'replay', 'audit', 'task', 'setup', 'doctor']

/** @type {(name: string) => Promise<Command>} */
const load = (name) => import(`./commands/${name}.js`)

/** @param {Map<string, Command>} commands */
const help = (commands) => `Usage: dsh-warrant <command> [options]

Commands:
${listed(commands)}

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
  const isCommand = COMMANDS.includes(name)
  try {
    return await (isCommand ? (await load(name)).run(rest) : runWithoutCommand(args))
  } catch (error) {
    if (error instanceof HelpRequest) {
      process.stdout.write(error.message)
      return Status.success
    }
    console.error(`dsh-warrant: ${visible(error instanceof Error ? error.message : String(error))}`)
    if (!(error instanceof UsageError)) return Status.failure
    console.error(`See \`dsh-warrant ${isCommand ? `${name} ` : ''}--help\`.`)
    return Status.usage
  }
}

/** @param {string[]} args */
async function runWithoutCommand(args) {
  const commands = new Map()
  for (const name of COMMANDS) commands.set(name, await load(name))
  const { values, positionals } = parse(help(commands), { args, allowPositionals: true, options: { version: { type: 'boolean', short: 'V' } } })
  if (positionals.length > 0) throw new UsageError(`expected a command, such as check, but got '${args[0]}'`)
  if (!values.version) throw new UsageError('expected a command, such as check')
  process.stdout.write(`${createRequire(import.meta.url)('../../package.json').version}\n`)
  return Status.success
}
