import * as backup from '../audit/backup.js'
import * as list from '../audit/list.js'
import * as prune from '../audit/prune.js'
import * as verify from '../audit/verify.js'
import { UsageError } from '../usage.js'

export const summary = 'List, verify, back up or prune the record of decisions'

/** @type {Map<string, import('../usage.js').Command>} */
const COMMANDS = new Map(Object.entries({ verify, backup, prune }))

/** @param {string[]} args */
export async function run(args) {
  const [name = '-', ...rest] = args
  if (name.startsWith('-')) return list.run(args)
  const command = COMMANDS.get(name)
  if (!command) throw new UsageError(`expected verify, backup, prune or an option, but got '${name}'`)
  return command.run(rest)
}
