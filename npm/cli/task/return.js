import { report } from '../output.js'
import { parse, UsageError } from '../usage.js'
import { BOOK_HELP, BOOK_OPTIONS, openBook } from './book.js'

export const summary = 'Send the work back to the agent, with a reason'

const HELP = `Usage: dsh-warrant task return --reason <text> [options]

Admits a task that is in review again, with the same limits. The next review shows the whole change since the first RUN.

Options:
      --reason <text>     What the agent is told
${BOOK_HELP}
`

/** @param {string[]} args */
export async function run(args) {
  const { reason, workspace, json } = parse(HELP, { args, options: { ...BOOK_OPTIONS, reason: { type: 'string' } } }).values
  if (!reason?.trim()) throw new UsageError('expected --reason <text>, for the agent to act on')

  const task = (await openBook(workspace)).sendBack(reason)
  return report(json, task, [`Returned ${task.authority.taskId}. Ask the agent to carry on.`])
}
