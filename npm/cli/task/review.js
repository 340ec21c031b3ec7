import { report } from '../output.js'
import { reviewAsMarkdown, reviewAsText } from '../text/review.js'
import { parse, UsageError } from '../usage.js'
import { BOOK_HELP, BOOK_OPTIONS, openBook } from './book.js'

export const summary = "Show the task's whole change, its denials and its evidence"

const HELP = `Usage: dsh-warrant task review [options]

Shows what the task submitted: its limits, the files changed and the commits made since its first RUN, the calls that
were refused, the evidence, and the diff where there is git. Outside review, it shows the change so far.

Options:
      --markdown          Print Markdown, for a pull request
${BOOK_HELP}
`

/** @param {string[]} args */
export async function run(args) {
  const { markdown, workspace, json } = parse(HELP, { args, options: { ...BOOK_OPTIONS, markdown: { type: 'boolean' } } }).values
  if (markdown && json) throw new UsageError('expected --json or --markdown, but got both')

  const review = (await openBook(workspace)).review()
  return report(json, review, markdown ? reviewAsMarkdown(review) : reviewAsText(review))
}
