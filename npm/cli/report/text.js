// The report for a terminal, as lines. The caller makes them safe to print.
import { head, width } from '../text/columns.js'
import { opening } from '../text/excerpt.js'
import { counted, grouped } from '../text/numbers.js'
import { abbreviated } from '../text/paths.js'
import { visible } from '../text/visible.js'
import { byEnding, callOf, causeOfLoss, changedFiles, clockOf, commandIn, headline, LOSS_TITLE, named } from './wording.js'
import { PROPOSALS_TITLE, reasonOf, remedyOf, rulesFile, stepFor, totalsOf } from './wording.js'

/** @import { LostWork, PeriodReport, ProposedRule, WorkspaceReport } from '../../native/index.js' */

/**
 * @typedef {object} Layout
 * @property {number} columns
 * @property {(time: number) => string} clock
 * @property {boolean} foldsRules gives each proposed rule one line
 * @property {boolean} foldsOwnWork gives one line to all that the agent destroyed of its own work
 */

const SCREEN_LINES = 40
/** In fewer, a call would leave no room for its reason. */
const MIN_COLUMNS = 100
const USUAL_COLUMNS = 120
const CALL_SHARE = 0.4
const MIN_PATH_COLUMNS = 30
/** For each list. Past it nobody reads on, so the rest is left to `--markdown`. */
const MAX_ROWS = 50
const MAX_FOLDED_RULES = 3

/**
 * Folds what matters least until it fits on a screen. It takes more lines rather than hide a refusal or a loss.
 * @param {PeriodReport} report
 * @param {number} [terminalColumns]
 */
export function reportAsText(report, terminalColumns = USUAL_COLUMNS) {
  const layout = { columns: Math.max(terminalColumns, MIN_COLUMNS), clock: clockOf(report), foldsRules: false, foldsOwnWork: false }
  let lines = linesOf(report, layout)
  for (const folds of [{ foldsOwnWork: true }, { foldsOwnWork: true, foldsRules: true }]) {
    if (lines.length > SCREEN_LINES) lines = linesOf(report, { ...layout, ...folds })
  }
  return lines
}

/**
 * @param {PeriodReport} report
 * @param {Layout} layout
 */
function linesOf(report, layout) {
  return [
    headline(report),
    ...report.problems.map((problem) => `Changed files are left out, and losses may be: ${problem}`),
    ...report.workspaces.flatMap((workspace) => ['', abbreviated(workspace.workspace), ...indented(describe(workspace, layout))]),
    ...proposals(report.proposals, layout),
  ]
}

/**
 * @param {WorkspaceReport} report
 * @param {Layout} layout
 */
function describe(report, layout) {
  const { workspace, refusals, tasks, warnings, losses } = report
  const columns = layout.columns - 2
  const refused = byEnding(refusals).map(([title, group]) => ({
    title,
    rows: group.map((refusal) => ({
      time: refusal.time,
      call: `${refusal.count > 1 ? `${grouped(refusal.count)}× ` : ''}${callOf(refusal)}`,
      rest: (/** @type {number} */ room) => leadingReasons(reasonOf(refusal), room),
    })),
  }))
  const ownWork = losses.filter((loss) => loss.isOwnWork)
  const folded = layout.foldsOwnWork && ownWork.length > 1 ? ownWork : []
  const lost = losses.filter((loss) => folded.length === 0 || !loss.isOwnWork).map((loss) => ({
    time: loss.time,
    call: causeOfLoss(loss),
    rest: (/** @type {number} */ room) => describeLoss(loss, workspace, room),
  }))

  /** @param {typeof lost} rows */
  const table = (rows) => {
    const shown = rows.slice(-MAX_ROWS).map((row) => ({ ...row, call: shortened(row.call, Math.floor(columns * CALL_SHARE)) }))
    const callColumns = Math.max(...shown.map(({ call }) => width(call)))
    const lines = shown.map(({ time, call, rest }) => {
      const start = `  ${layout.clock(time)}  ${call}${' '.repeat(callColumns - width(call))}  `
      return start + rest(columns - width(start))
    })
    return rows.length > MAX_ROWS ? [`  ${grouped(rows.length - MAX_ROWS)} earlier, which --markdown lists`, ...lines] : lines
  }
  const totals = totalsOf(report)
  return [
    ...refused.flatMap(({ title, rows }) => [`${title}:`, ...table(rows)]),
    ...tasks.map((task) => {
      const { remark, command } = stepFor(task, workspace)
      return `Task ${task.taskId} ${remark}: ${command}`
    }),
    ...warnings.map((warning) => opening(`Warning: ${warning}`, 2 * columns)),
    ...(losses.length > 0 ? [`${LOSS_TITLE}:`, ...table(lost), ...indented(describeOwnWork(folded, workspace, columns - 2))] : []),
    ...changedFiles(report).map(([title, paths]) => `${title}: ${named(paths, columns - title.length - 2)}`),
    ...(totals.join(' ').length > columns || totals.length === 0 ? totals : [totals.join(' ')]),
  ]
}

/**
 * A pipeline keeps its end, as that is what runs.
 * @param {string} call
 * @param {number} columns
 */
function shortened(call, columns) {
  const text = visible(call)
  const pipe = text.lastIndexOf(' | ')
  if (pipe < 0 || width(text) <= columns) return head(text, columns)
  const end = head(text.slice(pipe), Math.floor(columns / 2))
  return head(text.slice(0, pipe), columns - width(end)) + end
}

/**
 * As many whole reasons as fit, or else the start of the first. The gravest comes first.
 * @param {string} reasons
 * @param {number} columns
 */
function leadingReasons(reasons, columns) {
  const shown = opening(reasons, columns - 1)
  const end = shown.endsWith('…') ? shown.lastIndexOf('; ') : -1
  return end < 0 ? shown : `${shown.slice(0, end)}; …`
}

/**
 * The command is never cut, as it is there to be copied.
 * @param {LostWork} loss
 * @param {string} workspace
 * @param {number} columns
 */
function describeLoss(loss, workspace, columns) {
  const { remark, command } = remedyOf(loss, workspace)
  const remedy = [remark, command].filter(Boolean).join(' ')
  return `${named(loss.paths, Math.max(columns - width(remedy) - 3, MIN_PATH_COLUMNS))} → ${remedy}`
}

/**
 * @param {LostWork[]} losses
 * @param {string} workspace
 * @param {number} columns
 */
function describeOwnWork(losses, workspace, columns) {
  if (losses.length === 0) return []
  const [start, end] = [`${counted(losses.length, 'call')} replaced the agent's own work: `, ` → ${commandIn(workspace, 'undo')}`]
  const paths = [...new Set(losses.flatMap((loss) => loss.paths))].sort()
  return [`${start}${named(paths, Math.max(columns - width(start + end), MIN_PATH_COLUMNS))}${end}`]
}

/**
 * @param {ProposedRule[]} rules
 * @param {Layout} layout
 */
function proposals(rules, { foldsRules, columns }) {
  if (rules.length === 0) return []
  if (!foldsRules) {
    const title = `${PROPOSALS_TITLE}. Read each, and copy those that you want into ${rulesFile()}:`
    return ['', title, ...rules.flatMap(({ toml }) => ['', ...toml.trimEnd().split('\n')])]
  }
  const more = rules.length > MAX_FOLDED_RULES ? `, and ${rules.length - MAX_FOLDED_RULES} more` : ''
  const lines = rules.slice(0, MAX_FOLDED_RULES).map(({ allows, questions }) => `allow ${opening(allows, columns / 2)} (${counted(questions, 'question')})`)
  return ['', `${PROPOSALS_TITLE}. --markdown prints them in full${more}:`, ...indented(lines)]
}

/** @param {string[]} lines */
const indented = (lines) => lines.map((line) => `  ${line}`)
