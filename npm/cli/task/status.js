import { resolve } from 'node:path'
import { printJson, printLines } from '../output.js'
import { Status } from '../status.js'
import { describeTask } from '../text/task.js'
import { parse } from '../usage.js'
import { BOOK_HELP, BOOK_OPTIONS, openBook } from './book.js'

export const summary = "Show the task's state and limits"

export const help = `Usage: dsh-warrant task status [options]

Shows the workspace's open task. With --json that is one object, or null if there is none.

Options:
${BOOK_HELP}
`

/** @param {string[]} args */
export async function run(args) {
  const { workspace, json } = parse({ args, options: BOOK_OPTIONS }).values
  const task = (await openBook(workspace)).status()
  if (json) printJson(task)
  else printLines(task ? describeTask(task) : [`No task is open in ${resolve(workspace)}.`])
  return Status.success
}
