import { printJson, printLines } from '../output.js'
import { Status } from '../status.js'
import { describeEvidence } from '../text/task.js'
import { parse } from '../usage.js'
import { BOOK_HELP, BOOK_OPTIONS, openBook } from './book.js'

export const summary = "List the task's evidence, oldest first"

const HELP = `Usage: dsh-warrant task log [options]

Lists the evidence of the open task, or else of the one closed last. With --json each record is one line.

Options:
${BOOK_HELP}
`

/** @param {string[]} args */
export async function run(args) {
  const { workspace, json } = parse(HELP, { args, options: BOOK_OPTIONS }).values
  const book = await openBook(workspace)
  const records = book.log()
  if (json) records.forEach((record) => printJson(record))
  else printLines(records.length > 0 ? records.map(describeEvidence) : [`${book.workspace()} has had no task.`])
  return Status.success
}
