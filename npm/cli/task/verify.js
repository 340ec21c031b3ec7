import { text } from 'node:stream/consumers'
import { report } from '../output.js'
import { parse } from '../usage.js'
import { BOOK_HELP, BOOK_OPTIONS, openBook } from './book.js'

export const summary = 'Check that the workspace is what was accepted'

const HELP = `Usage: dsh-warrant task verify [options]

Exits 0 only while the open task is accepted, the workspace holds exactly that content, and no commit holds anything
that the review did not show. Committing or squashing the accepted content keeps it valid.

As a pre-push hook, it checks the commits that are being pushed. Otherwise it checks those up to HEAD.

Options:
${BOOK_HELP}
`

/** @param {string[]} args */
export async function run(args) {
  const { workspace, json } = parse(HELP, { args, options: BOOK_OPTIONS }).values
  const task = (await openBook(workspace)).verify(await hookInput())
  return report(json, task, [`The workspace is what ${task.acceptance?.by} accepted for ${task.authority.taskId}.`])
}

/** Git sets GIT_EXEC_PATH for its hooks. Another caller may leave standard input open, and never write to it. */
async function hookInput() {
  return process.env.GIT_EXEC_PATH && !process.stdin.isTTY ? text(process.stdin) : undefined
}
