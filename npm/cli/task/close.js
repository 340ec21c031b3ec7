import { resolve } from 'node:path'
import { printJson, printLines } from '../output.js'
import { Status } from '../status.js'
import { parse } from '../usage.js'
import { BOOK_HELP, BOOK_OPTIONS, openBook } from './book.js'

export const summary = 'End the task, and lift its limits'

export const help = `Usage: dsh-warrant task close [options]

Ends the workspace's task, in whatever state. Its evidence is kept, and no file is touched.
A task that the store has lost, or cannot show, is given up.

Options:
${BOOK_HELP}
`

const BEGINS_AFRESH = 'It came from a profile, and begins afresh for as long as that profile gives it.'

/** @param {string[]} args */
export async function run(args) {
  const { workspace, json } = parse({ args, options: BOOK_OPTIONS }).values
  const book = await openBook(workspace)
  if (book.hasLost()) {
    const lost = book.giveUpLost()
    if (json) printJson({ givenUp: lost })
    else printLines(lost.map(({ taskId }) => `Gave up ${taskId}. It is open again if the store that holds it comes back.`))
    return Status.success
  }

  const task = book.close()
  if (!task) throw new Error(`no task is open in ${resolve(workspace)}`)

  const closed = `Closed ${task.authority.taskId}, which was in ${task.state}.`
  if (json) printJson(task)
  else printLines(task.origin === 'profile' ? [closed, BEGINS_AFRESH] : [closed])
  return Status.success
}
