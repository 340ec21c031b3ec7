import { printWarnings, report } from '../output.js'
import { describeTask } from '../text/task.js'
import { parse, UsageError } from '../usage.js'
import { BOOK_HELP, BOOK_OPTIONS, openNewBook } from './book.js'
import { LIMIT_HELP, LIMIT_OPTIONS, limitsOf, usageErrorOf } from './limits.js'

export const summary = 'Start a task, from options or from a GitHub Issue'

const HELP = `Usage: dsh-warrant task start [--allow <glob>]... [--branch <name>] [options] <id>
       dsh-warrant task start --issue OWNER/REPO#N [--token-env <name>] [options]

Starts a task at the project's root. It governs that folder and all below, and its paths start there.
A DSH that is running follows it from its next tool call.
Without --allow, any path may change.

Options:
${LIMIT_HELP}
      --issue <issue>     Take the id and the limits from the authority block of this open Issue
      --token-env <name>  The variable that holds a token, for a private repository
${BOOK_HELP}
`

/** @param {string[]} args */
export async function run(args) {
  const { values, positionals } = parse(HELP, {
    args,
    allowPositionals: true,
    options: { ...LIMIT_OPTIONS, ...BOOK_OPTIONS, issue: { type: 'string' }, 'token-env': { type: 'string' } },
  })
  const { issue, 'token-env': tokenEnv, workspace } = values
  const limits = limitsOf(values)
  const hasLimits = Object.values(limits).some((limit) => limit !== undefined)
  if (issue === undefined && tokenEnv !== undefined) throw new UsageError('--token-env is only for --issue')
  if (issue !== undefined && (hasLimits || positionals.length > 0)) {
    throw new UsageError('with --issue, the id and the limits come from the Issue')
  }

  const book = await openNewBook(workspace)
  const task = book.start(issue === undefined ? fromOptions(book, positionals, limits, workspace) : await fromIssue(issue, tokenEnv))
  return report(values.json, task, describeTask(task))
}

/**
 * @param {import('../../native/index.js').TaskBook} book
 * @param {string[]} ids
 * @param {object} limits
 * @param {string} [typedIn] the folder that the person has in mind
 */
function fromOptions(book, ids, limits, typedIn = '.') {
  if (ids.length === 0) throw new UsageError("expected the task's id, or --issue")
  if (ids.length > 1) throw new UsageError(`expected one id, but got ${ids.length}; is each glob in quotes?`)
  const { result, warnings } = book.readLimits({ taskId: ids[0], source: 'cli', ...limits }, typedIn)
  if (!result.ok) throw result.error.code === 'INVALID_AUTHORITY' ? usageErrorOf(result.error) : new Error(result.error.message)
  printWarnings(warnings)
  return result.snapshot
}

/**
 * @param {string} issue
 * @param {string | undefined} tokenEnv
 */
async function fromIssue(issue, tokenEnv) {
  const [, repository, number] = /^([^#]+)#(\d+)$/.exec(issue) ?? []
  if (repository === undefined) throw new UsageError('--issue takes OWNER/REPO#N')
  const { GitHubIssueAuthorityProvider } = await import('../../services/github-issue-provider.js')

  let provider
  try {
    provider = new GitHubIssueAuthorityProvider({ repository, issueNumber: Number(number), tokenEnv })
  } catch (cause) {
    throw new UsageError(/** @type {Error} */ (cause).message.replace(/^tokenEnv/, '--token-env'), { cause })
  }
  const result = await provider.resolve()
  if (!result.ok) throw new Error(result.error.message)
  return result.snapshot
}
