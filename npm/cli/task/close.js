import { report } from '../output.js'
import { parse } from '../usage.js'
import { BOOK_HELP, BOOK_OPTIONS, openBook } from './book.js'

export const summary = 'End the task, and lift its limits'

const HELP = `Usage: dsh-warrant task close [options]

Ends the workspace's task, in whatever state. Its evidence is kept, and no file is touched.
A task that the store has lost, or cannot show, is given up.

Options:
${BOOK_HELP}
`

const BEGINS_AFRESH = 'It came from a profile, and begins afresh for as long as that profile gives it.'

/** @param {string[]} args */
export async function run(args) {
  const { workspace, json } = parse(HELP, { args, options: BOOK_OPTIONS }).values
  const book = await openBook(workspace)
  const lost = book.giveUpLost()
  if (lost.length > 0) {
    return report(json, { givenUp: lost }, lost.map(({ taskId }) => `Gave up ${taskId}. It is open again if the store that holds it comes back.`))
  }

  const task = book.close()
  if (!task) throw new Error(`no task is open in ${book.workspace()}`)

  const closed = `Closed ${task.authority.taskId}, which was ${task.status}.`
  return report(json, task, task.origin === 'profile' ? [closed, BEGINS_AFRESH] : [closed])
}
