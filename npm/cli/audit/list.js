import { existsSync, realpathSync } from 'node:fs'
import { homedir } from 'node:os'
import { resolve } from 'node:path'
import { dshHomeOfEnvironment as dshHome } from '../../host/process.js'
import { printPage } from '../output.js'
import { Status } from '../status.js'
import { describeDecisions } from '../text/audit.js'
import { visible, visibleJson } from '../text/visible.js'
import { parse, UsageError } from '../usage.js'
import { parseTime, TIME_HELP } from '../time.js'

/** @import { Filter, ListedDecision } from '../../native/index.js' */

const DEFAULT_LIMIT = 100
const MAX_LIMIT = 1e9
const PAGE_RECORDS = 200

const WORDS = {
  risk: ['routine', 'unknown', 'dangerous'],
  outcome: ['allowed', 'denied', 'asked', 'rejected', 'cancelled', 'unavailable', 'timed-out', 'destroyed', 'undone', 'warned', 'pruned'],
  'decided-by': ['rule', 'classifier', 'memory', 'task-grant', 'person', 'governance'],
}

const OPTIONS = /** @type {const} */ ({
  since: { type: 'string' },
  until: { type: 'string' },
  after: { type: 'string' },
  session: { type: 'string' },
  workspace: { type: 'string', multiple: true },
  risk: { type: 'string', multiple: true },
  outcome: { type: 'string', multiple: true },
  'decided-by': { type: 'string', multiple: true },
  stopped: { type: 'boolean' },
  limit: { type: 'string', short: 'n' },
  json: { type: 'boolean' },
})

const HELP = `Usage: dsh-warrant audit [options]
       dsh-warrant audit verify [options]
       dsh-warrant audit backup <dir>
       dsh-warrant audit prune --before <time>

Lists the recorded decisions, oldest first. A question and its answer are one decision, and two records in --json.

Options:
      --stopped           The calls that did not run, whoever refused them and even if nobody answered
      --since <time>      From this time on
      --until <time>      Up to this time. A date includes that day
      --after <seq>       After this record, to go on where an earlier run ended
      --session <id>      Of this session and its child agents
      --workspace <dir>   In this project's folder
      --risk <word>       ${WORDS.risk.join(', ')}
      --outcome <word>    ${WORDS.outcome.join(', ')}
      --decided-by <who>  ${WORDS['decided-by'].join(', ')}
  -n, --limit <n|all>     Only the newest n (default: ${DEFAULT_LIMIT}, and all with --json)
      --json              Print each record as one line of JSON
  -h, --help              Show this help, or after verify, backup or prune that command's help

Give several words with commas, as in --risk unknown,dangerous.
${TIME_HELP}
`

/** @param {string[]} args */
export async function run(args) {
  const { values } = parse(HELP, { args, options: OPTIONS })
  const { json, limit = json ? 'all' : String(DEFAULT_LIMIT) } = values
  const newest = limit === 'all' ? undefined : Math.min(wholeNumber('--limit', limit), MAX_LIMIT)
  const filter = filterOf(values)
  if (values.stopped && values.outcome) throw new UsageError('expected --stopped or --outcome, but got both')

  const { AuditSearch, DecisionSearch, stoppedOutcomes } = await import('../../native/index.js')
  const outcomes = values.stopped ? stoppedOutcomes() : filter.outcomes
  // Fetch one more than is shown, to learn whether any are left out.
  const wanted = { ...filter, outcomes, newest: newest === undefined ? undefined : newest + 1 }
  const search = json ? new AuditSearch(dshHome(), wanted) : new DecisionSearch(homedir(), dshHome(), wanted)
  const isCut = newest !== undefined && search.remaining > newest
  if (isCut) search.read(1)
  else if (search.remaining === 0 && !json) {
    const isAboutRefusals = filter.outcomes?.some((outcome) => stoppedOutcomes().includes(outcome))
    const hint = isAboutRefusals ? ' For every call that did not run, use --stopped in place of --outcome.' : ''
    await printPage([`No decisions match in ${visible(dshHome())}.${hint}`])
  }

  /** @type {ListedDecision | undefined} */
  let previous
  while (search.remaining > 0) {
    const page = search.read(PAGE_RECORDS)
    const lines = json ? page.map((record) => visibleJson(record)) : describeDecisions(page, previous)
    if (!(await printPage(lines))) return Status.success
    previous = page.at(-1)
  }
  if (isCut && !values.limit) console.error(`These are the newest ${newest}. For the rest, add --limit all.`)
  return Status.success
}

/**
 * @param {ReturnType<typeof parse<{ args: string[], options: typeof OPTIONS }>>['values']} values
 * @returns {Partial<Filter>}
 */
function filterOf({ since, until, after, session, workspace = [], ...lists }) {
  const filter = {
    since: since === undefined ? undefined : parseTime('--since', since).start,
    until: until === undefined ? undefined : parseTime('--until', until).end,
    after: after === undefined ? undefined : wholeNumber('--after', after),
    session,
    // DSH may have reached the folder by a link or by its real name.
    workspaces: workspace.flatMap((path) => [resolve(path), ...(existsSync(path) ? [realpathSync(path)] : [])]),
    risks: wordsOf('risk', lists.risk),
    outcomes: wordsOf('outcome', lists.outcome),
    deciders: wordsOf('decided-by', lists['decided-by']),
  }
  if ((filter.since ?? -Infinity) > (filter.until ?? Infinity)) throw new UsageError('--since is later than --until')
  return filter
}

/**
 * A mistyped word is an error: it would match no record, which would look as if nothing had happened.
 * @param {keyof typeof WORDS} option
 * @param {string[]} [given]
 */
function wordsOf(option, given = []) {
  const words = given.flatMap((list) => list.split(',')).map((word) => word.trim().toLowerCase())
  const stray = words.find((word) => !WORDS[option].includes(word))
  if (stray === undefined) return words
  throw new UsageError(`--${option}: expected one of ${WORDS[option].join(', ')}, but got '${stray}'`)
}

/**
 * @param {string} option
 * @param {string} text
 */
function wholeNumber(option, text) {
  if (/^\d{1,15}$/.test(text)) return Number(text)
  throw new UsageError(`${option}: expected a whole number, but got '${text}'`)
}
