// What the report says, whether as text or as Markdown.
import { width } from '../text/columns.js'
import { opening } from '../text/excerpt.js'
import { counted, grouped } from '../text/numbers.js'
import { abbreviated, asArgument } from '../text/paths.js'
import { localTime } from '../time.js'
import { dshHomeOfEnvironment as dshHome } from '../../host/process.js'

/** @import { LostWork, PeriodReport, RefusedCall, WaitingTask, WorkspaceReport } from '../../native/index.js' */

/**
 * By outcome, in the order shown: a question that nobody answered needs the reader most.
 * @type {Record<string, string>}
 */
const REFUSAL_TITLES = {
  asked: 'Asked, and not answered yet',
  unavailable: 'Refused, as there was nobody to ask',
  'timed-out': 'Refused, as nobody answered in time',
  denied: 'Denied without a question',
  cancelled: 'Cancelled while it waited',
  rejected: 'Rejected by you',
}

/**
 * For the causes whose own words add nothing to the reasons that follow them, or leave no room for those.
 * @type {Record<string, string>}
 */
const SHORT_CAUSES = {
  dangerous: '',
  'deny-rule': '',
  'ask-rule': '',
  protected: '',
  'long-message': 'prompt too long for the classifier',
  'other-preset': 'not in the Auto tier',
}

/** @type {Record<string, string>} */
const DECIDERS = {
  rule: 'by rule',
  classifier: 'by the classifier',
  memory: 'from memory',
  'task-grant': 'under "Allow this task"',
  person: 'by you',
  governance: 'by the task',
  nobody: 'for want of an answer',
}

export const LOSS_TITLE = 'Unsaved work destroyed'
export const PROPOSALS_TITLE = 'Rules that would have saved questions'

const DAY_MS = 86_400_000

/** Where proposed rules go. */
export const rulesFile = () => abbreviated(`${dshHome()}/warrant/rules.toml`)

/** @param {PeriodReport} report */
export function headline({ since, workspaces, problems }) {
  const start = `Since ${localTime(since).slice(0, -3)}`
  const losses = workspaces.flatMap((it) => it.losses).filter((loss) => !loss.isRestored && !loss.isOwnWork)
  const refusals = workspaces.flatMap((it) => it.refusals)
  const tries = sum(refusals.map(({ count }) => count))
  const [tasks, warnings] = [workspaces.flatMap((it) => it.tasks), workspaces.flatMap((it) => it.warnings)]
  const parts = [
    tries > 0 && `${counted(tries, 'call')} refused${refusals.length < tries ? ` (${grouped(refusals.length)} different)` : ''}`,
    tasks.length > 0 && `${counted(tasks.length, 'task')} waiting for you`,
    losses.length > 0 && `unsaved work destroyed ${losses.length === 1 ? 'once' : counted(losses.length, 'time')}`,
    warnings.length + problems.length > 0 && counted(warnings.length + problems.length, 'warning'),
  ].filter(Boolean)
  if (parts.length > 0) return `${start}: ${parts.join(', ')}.`
  return workspaces.length > 0 ? `${start}: nothing needs you.` : `${start}: nothing is on record in ${abbreviated(dshHome())}.`
}

/**
 * Gives times as short as the period allows.
 * @param {PeriodReport} report
 * @returns {(time: number) => string}
 */
export function clockOf({ since }) {
  const hasDates = Date.now() - since > DAY_MS + 60_000
  return (time) => localTime(time).slice(hasDates ? 5 : 11, -3)
}

/**
 * @param {RefusedCall[]} refusals
 * @returns {[title: string, refusals: RefusedCall[]][]}
 */
export function byEnding(refusals) {
  const outcomes = new Set([...Object.keys(REFUSAL_TITLES), ...refusals.map(({ outcome }) => outcome)])
  return [...outcomes].flatMap((outcome) => {
    const group = refusals.filter((refusal) => refusal.outcome === outcome)
    return group.length > 0 ? [[REFUSAL_TITLES[outcome] ?? outcome, group]] : []
  })
}

/** @param {RefusedCall} refusal */
export const callOf = ({ tool, excerpt }) => (['bash', 'pwsh'].includes(tool) && excerpt ? excerpt : `${tool} ${excerpt}`.trim())

/** @param {RefusedCall} refusal */
export function reasonOf({ cause, why, wasAllowedLater }) {
  const [own = '', ...findings] = why.replace(/\s*\n\s*/g, ' ⏎ ').split(': ')
  const reason = [SHORT_CAUSES[cause] ?? own, ...findings].filter(Boolean).join(': ') || own
  return wasAllowedLater ? `(allowed later) ${reason}` : reason
}

/** @param {LostWork} loss */
export const causeOfLoss = ({ excerpt }) => excerpt ?? '(no call: you, or a background job)'

/**
 * A remark, a command, or both.
 * @param {LostWork} loss
 * @param {string} workspace
 * @returns {{ remark?: string, command?: string }}
 */
export function remedyOf({ paths, lostForGood, change, isRestored }, workspace) {
  if (isRestored) return { remark: 'already put back' }
  if (change === null) return { remark: 'its snapshot is gone' }
  if (lostForGood.length === paths.length) return { remark: 'there is no copy' }
  const remark = lostForGood.length > 0 ? `no copy of ${named(lostForGood, 30)}; for the rest:` : undefined
  return { remark, command: commandIn(workspace, `undo ${change}`) }
}

/**
 * @param {WaitingTask} task
 * @param {string} workspace
 */
export function stepFor({ state }, workspace) {
  const [remark, command] = state === 'BLOCKED' ? ['is blocked', 'task log'] : ['waits for your review', 'task review']
  return { remark, command: commandIn(workspace, command) }
}

/**
 * A command that works as printed, from the folder that the reader is in.
 * @param {string} workspace
 * @param {string} words
 */
export function commandIn(workspace, words) {
  return `dsh-warrant ${words}${isCurrentFolder(workspace) ? '' : ` --workspace ${asArgument(workspace)}`}`
}

/** @param {string} folder */
function isCurrentFolder(folder) {
  try {
    return process.cwd() === folder
  } catch {
    // The agent may have deleted it.
    return false
  }
}

/**
 * @param {WorkspaceReport} workspace
 * @returns {[title: string, paths: string[]][]}
 */
export function changedFiles({ files: { added, modified, deleted } }) {
  const lists = Object.entries({ Added: added, Modified: modified, Deleted: deleted }).filter(([, paths]) => paths.length > 0)
  return lists.map(([verb, paths]) => [`${verb} ${counted(paths.length, 'file')}`, paths])
}

/** @param {WorkspaceReport} workspace */
export function totalsOf({ totals: { allowed, narrowed, refused } }) {
  /** @type {(verb: string, counts: Partial<Record<string, number>>, remark?: string) => string[]} */
  const sentence = (verb, counts, remark = '') => {
    const shares = Object.entries(counts).map(([who, count = 0]) => ({ count, by: DECIDERS[who] ?? `by ${who}` }))
    const total = `${verb} ${grouped(sum(shares.map(({ count }) => count)))}`
    if (shares.length < 2) return shares.map(({ by }) => `${total} ${by}${remark}.`)
    const parts = shares.sort((one, other) => other.count - one.count).map(({ count, by }) => `${grouped(count)} ${by}`)
    return [`${total}: ${parts.join(', ')}${remark}.`]
  }
  const kept = narrowed > 0 ? `; ${grouped(narrowed)} kept in the sandbox` : ''
  return [...sentence('Allowed', allowed, kept), ...sentence('Refused', refused)]
}

/**
 * The paths within so many columns: all of them, or else by ever fewer folders, or else the first few.
 * @param {string[]} paths
 * @param {number} columns
 */
export function named(paths, columns) {
  const short = paths.map(abbreviated)
  /** @param {string} text */
  const fits = (text) => text.length <= columns && width(text) <= columns
  const lists = [Infinity, 3, 2, 1].map((depth) => byFolder(short, depth))
  const whole = lists.map((list) => list.map(({ name }) => name).join(', ')).find(fits)
  if (whole !== undefined) return whole

  const all = (lists.at(-1) ?? []).sort((one, other) => other.count - one.count)
  /** @param {number} kept */
  const first = (kept) => {
    const more = sum(all.slice(kept).map(({ count }) => count))
    const names = all.slice(0, kept).map(({ name }) => opening(name, columns))
    return `${names.join(', ')}${more > 0 ? ` and ${grouped(more)} more` : ''}`
  }
  let kept = 1
  while (kept < all.length && fits(first(kept + 1))) kept++
  return first(kept)
}

/**
 * Several files in one folder become `src/ (12)`.
 * @param {string[]} paths
 * @param {number} depth how many names a folder may have
 */
function byFolder(paths, depth) {
  /** @type {Map<string, { name: string, count: number }>} */
  const groups = new Map()
  for (const path of paths) {
    const folder = depth === Infinity ? '' : (path.match(/^[/\\]?[^/\\]+[/\\]|[^/\\]+[/\\]/gy) ?? []).slice(0, depth).join('')
    const count = (groups.get(folder || path)?.count ?? 0) + 1
    groups.set(folder || path, { name: count > 1 ? `${folder} (${grouped(count)})` : path, count })
  }
  return [...groups.values()]
}

/** @param {number[]} counts */
const sum = (counts) => counts.reduce((total, count) => total + count, 0)
