import { resolve } from 'node:path'
import { printJson, printLines } from '../output.js'
import { Status } from '../status.js'
import { parse } from '../usage.js'
import { BOOK_HELP, BOOK_OPTIONS, openBook } from './book.js'

export const summary = 'End the task, and lift its limits'

export const help = `Usage: dsh-warrant task close [options]

Ends the workspace's task, in whatever state. Its evidence is kept, and no file is touched.

Options:
${BOOK_HELP}
`

const BEGINS_AFRESH = 'It came from a profile, and begins afresh for as long as that profile gives it.'

/** @param {string[]} args */
export async function run(args) {
  const { workspace, json } = parse({ args, options: BOOK_OPTIONS }).values
  const task = (await openBook(workspace)).close()
  if (!task) throw new Error(`no task is open in ${resolve(workspace)}`)

  const closed = `Closed ${task.authority.taskId}, which was in ${task.state}.`
  if (json) printJson(task)
  else printLines(task.origin === 'profile' ? [closed, BEGINS_AFRESH] : [closed])
  return Status.success
}
