import * as accept from '../task/accept.js'
import * as close from '../task/close.js'
import * as list from '../task/list.js'
import * as log from '../task/log.js'
import * as sendBack from '../task/return.js'
import * as review from '../task/review.js'
import * as start from '../task/start.js'
import * as status from '../task/status.js'
import * as template from '../task/template.js'
import * as verify from '../task/verify.js'
import { HelpRequest, listed, UsageError } from '../usage.js'

export const summary = "Start, review, accept or close a workspace's governed task"

/** @type {Map<string, import('../usage.js').Command>} */
const COMMANDS = new Map(Object.entries({ start, status, list, log, review, accept, return: sendBack, verify, close, template }))

const HELP = `Usage: dsh-warrant task <command> [options]

A task holds the agents in one folder, and all below it, to the paths and branches that you name.

Commands:
${listed(COMMANDS)}

Options:
  -h, --help     Show this help, or after a command that command's help
`

/** @param {string[]} args */
export async function run(args) {
  const [name = '', ...rest] = args
  const command = COMMANDS.get(name)
  if (command) return command.run(rest)
  if (args.includes('--help') || args.includes('-h')) throw new HelpRequest(HELP)
  throw new UsageError(`expected one of ${[...COMMANDS.keys()].join(', ')}${name ? `, but got '${name}'` : ''}`)
}
