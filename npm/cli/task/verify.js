import { report } from '../output.js'
import { parse } from '../usage.js'
import { BOOK_HELP, BOOK_OPTIONS, openBook } from './book.js'

export const summary = 'Check that the workspace is what was accepted'

const HELP = `Usage: dsh-warrant task verify [options]

Exits 0 only while the open task is accepted and the workspace holds exactly that content. It suits a pre-push hook:
committing the accepted content keeps it valid.

Options:
${BOOK_HELP}
`

/** @param {string[]} args */
export async function run(args) {
  const { workspace, json } = parse(HELP, { args, options: BOOK_OPTIONS }).values
  const task = (await openBook(workspace)).verify()
  return report(json, task, [`The workspace is what ${task.acceptance?.by} accepted for ${task.authority.taskId}.`])
}
