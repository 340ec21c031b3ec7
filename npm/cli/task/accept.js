import { report } from '../output.js'
import { parse, UsageError } from '../usage.js'
import { BOOK_HELP, BOOK_OPTIONS, openBook } from './book.js'

export const summary = 'Accept exactly the content that was submitted'

const HELP = `Usage: dsh-warrant task accept --by <name> [options]

Approves what the task submitted, and records who did. It is refused if a file has changed since.
The task stays frozen until \`task close\`.

Options:
      --by <name>         Who takes responsibility
${BOOK_HELP}
`

/** @param {string[]} args */
export async function run(args) {
  const { by, workspace, json } = parse(HELP, { args, options: { ...BOOK_OPTIONS, by: { type: 'string' } } }).values
  if (!by?.trim()) throw new UsageError('expected --by <name>, for who takes responsibility')

  const task = (await openBook(workspace)).accept(by)
  return report(json, task, [`Accepted ${task.authority.taskId} by ${task.acceptance?.by}.`, 'Commit and push it, then run `task close`.'])
}
