import * as backup from '../audit/backup.js'
import * as list from '../audit/list.js'
import * as prune from '../audit/prune.js'
import * as verify from '../audit/verify.js'
import { Status } from '../status.js'
import { UsageError } from '../usage.js'

export const summary = 'List, verify, back up or prune the record of decisions'

/** @type {Map<string, { help: string, run(args: string[]): Promise<number> }>} */
const COMMANDS = new Map(Object.entries({ verify, backup, prune }))

/** @param {string[]} args */
export async function run(args) {
  const [name = '-', ...rest] = args
  const command = name.startsWith('-') ? list : COMMANDS.get(name)
  if (args.includes('--help') || args.includes('-h')) {
    process.stdout.write((command ?? list).help)
    return Status.success
  }
  if (!command) throw new UsageError(`expected verify, backup, prune or an option, but got '${name}'`)
  return command.run(command === list ? args : rest)
}
