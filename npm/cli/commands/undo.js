import { homedir } from 'node:os'
import { isAbsolute, resolve } from 'node:path'
import { dshHomeOfEnvironment as dshHome } from '../../host/process.js'
import { printLines, report } from '../output.js'
import { agrees, hasTerminal } from '../question.js'
import { Status } from '../status.js'
import { describeHistory, describePlan, diffOfPlan } from '../text/undo.js'
import { parseTime, TIME_HELP } from '../time.js'
import { parse, UsageError } from '../usage.js'

export const summary = 'List what agents changed in this workspace, and take it back'

const DEFAULT_LIMIT = 20

const HELP = `Usage: dsh-warrant undo [options]
       dsh-warrant undo (<n> | --turn | --since <time>) [options] [<path>...]

With no arguments, lists this workspace's recent changes. Otherwise it puts back what those calls changed, removes what
they made, and touches nothing else. It shows what it will do, and asks. Paths narrow it to those files and folders.

Options:
      <n>                Take back the change with this number
      --turn             Take back the last turn
      --since <time>     Take back everything from this time on
  -y, --yes              Do it without asking
      --force            Also put back files that someone else has changed since
      --diff             Show the difference that it would make, and change nothing
      --json             Print the list or the plan as JSON, and change nothing
  -n, --limit <n>        List this many changes (default: ${DEFAULT_LIMIT})
      --workspace <dir>  The project's folder, even if it is gone (default: the current folder)
  -h, --help             Show this help

${TIME_HELP}

Exit status: ${Status.success} if all is put back, ${Status.failure} if something is left or it failed, ${Status.usage} for bad usage
`

const OPTIONS = /** @type {const} */ ({
  turn: { type: 'boolean', default: false },
  since: { type: 'string' },
  yes: { type: 'boolean', short: 'y', default: false },
  force: { type: 'boolean', default: false },
  diff: { type: 'boolean', default: false },
  json: { type: 'boolean', default: false },
  limit: { type: 'string', short: 'n', default: String(DEFAULT_LIMIT) },
  workspace: { type: 'string', default: '.' },
})

/** @param {string[]} args */
export async function run(args) {
  const { values, positionals } = parse(HELP, { args, allowPositionals: true, options: OPTIONS })
  const { turn, since, yes, force, diff, json, limit } = values
  if (turn && since !== undefined) throw new UsageError('expected --turn or --since, but got both')
  if (yes && (diff || json)) throw new UsageError('--diff and --json change nothing, so they do not go with --yes')
  if (!/^[1-9]\d{0,8}$/.test(limit)) throw new UsageError(`--limit: expected a whole number, but got '${limit}'`)
  const isByNumber = !turn && since === undefined
  const isList = isByNumber && positionals.length === 0 && !yes && !force && !diff
  const change = isByNumber && !isList ? numberOf(positionals.shift()) : undefined
  const request = { change, since: since === undefined ? undefined : parseTime('--since', since).start, force }

  const { UndoBook } = await import('../../native/index.js')
  const folder = absolute(values.workspace)
  const book = new UndoBook(homedir(), dshHome(), folder)
  if (isList) {
    const history = book.history(Number(limit))
    return report(json, history, history ? describeHistory(history) : [`There are no snapshots of ${folder}.`])
  }

  const narrowed = { ...request, paths: positionals.map(absolute) }
  const { plan, diffs } = book.preview(narrowed, diff)
  if (json || diff) return report(json, diff ? { ...plan, diffs } : plan, [...describePlan(plan), ...diffOfPlan(plan, diffs)])
  printLines(describePlan(plan))
  if (plan.files.length + plan.refs.length > 0) {
    if (!yes && !hasTerminal()) throw new Error('nothing was changed, as there is no terminal to ask on. To go ahead, add --yes.')
    if (!yes && !(await agrees())) return Status.failure
    const { number, refs, failures } = book.undo(narrowed, plan.digest, ['dsh-warrant undo', ...args].join(' '))
    printLines([...refs, ...failures, number === null ? 'Done.' : `Done. To take this back, run \`dsh-warrant undo ${number}\`.`])
    if (failures.length > 0) return Status.failure
  }
  return plan.left.length === 0 ? Status.success : Status.failure
}

/** @param {string | undefined} text as the list shows it, or with the `#` that people add */
function numberOf(text) {
  const [, digits] = /^#?(\d{1,15})$/.exec(text?.normalize('NFKC') ?? '') ?? []
  if (digits !== undefined) return Number(digits)
  throw new UsageError(`expected a change's number, --turn or --since${text === undefined ? '' : `, but got '${text}'`}`)
}

/**
 * If the agent has deleted the current folder, only the shell still knows its name.
 * @param {string} path
 */
function absolute(path) {
  try {
    return resolve(path)
  } catch (cause) {
    const { PWD = '' } = process.env
    if (isAbsolute(PWD)) return resolve(PWD, path)
    throw new UsageError('the current folder is gone, so name it with --workspace', { cause })
  }
}
