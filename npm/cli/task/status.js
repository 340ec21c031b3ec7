import { report } from '../output.js'
import { describeTask } from '../text/task.js'
import { parse } from '../usage.js'
import { BOOK_HELP, BOOK_OPTIONS, openBook } from './book.js'

export const summary = "Show the task's state and limits"

const HELP = `Usage: dsh-warrant task status [options]

Shows the workspace's open task. With --json that is one object, or null if there is none.

Options:
${BOOK_HELP}
`

/** @param {string[]} args */
export async function run(args) {
  const { workspace, json } = parse(HELP, { args, options: BOOK_OPTIONS }).values
  const book = await openBook(workspace)
  const task = book.status()
  return report(json, task, task ? describeTask(task) : [`No task is open in ${book.workspace()}.`])
}
