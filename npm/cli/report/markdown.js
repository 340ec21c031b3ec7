// The report as Markdown. Text that an agent may have chosen is in code spans, so that it cannot become a link, a
// mention or markup.
import { opening } from '../text/excerpt.js'
import { code, fenced } from '../text/markdown.js'
import { counted } from '../text/numbers.js'
import { abbreviated } from '../text/paths.js'
import { byEnding, callOf, causeOfLoss, changedFiles, clockOf, headline, LOSS_TITLE, named } from './wording.js'
import { PROPOSALS_TITLE, reasonOf, remedyOf, rulesFile, stepFor, totalsOf } from './wording.js'

/** @import { PeriodReport, WorkspaceReport } from '../../native/index.js' */

const TEXT_COLUMNS = 400

/** @param {PeriodReport} report */
export function reportAsMarkdown(report) {
  const rules = report.proposals.map(({ toml }) => toml.trimEnd()).join('\n\n')
  const advice = `Read each, and copy those that you want into ${code(rulesFile())}.`
  const blocks = [
    ['# dsh-warrant report'],
    [headline(report)],
    ...report.problems.map((problem) => [`Changed files are left out, and losses may be: ${code(problem)}`]),
    ...report.workspaces.flatMap((workspace) => blocksOf(workspace, clockOf(report))),
    ...(rules ? [[`## ${PROPOSALS_TITLE}`], [advice], fenced('toml', rules.split('\n'))] : []),
  ]
  return blocks.flatMap((lines, index) => (index > 0 ? ['', ...lines] : lines))
}

/**
 * @param {WorkspaceReport} report
 * @param {(time: number) => string} clock
 */
function blocksOf(report, clock) {
  const { workspace, refusals, tasks, warnings, losses } = report
  /** @param {{ remark?: string, command?: string }} step */
  const advice = ({ remark, command }) => [remark, command].flatMap((text) => (text ? [code(text)] : [])).join(' ')

  /** @type {[title: string, items: string[]][]} */
  const lists = byEnding(refusals).map(([title, group]) => [
    title,
    group.map((refusal) => {
      const tries = refusal.count > 1 ? ` (${counted(refusal.count, 'time')})` : ''
      return `${clock(refusal.time)} ${code(callOf(refusal))}${tries}: ${code(opening(reasonOf(refusal), TEXT_COLUMNS))}`
    }),
  ])
  const steps = tasks.map((task) => ({ id: task.taskId, ...stepFor(task, workspace) }))
  const lost = losses.map((loss) => {
    const [cause, paths] = [code(causeOfLoss(loss)), code(named(loss.paths, TEXT_COLUMNS))]
    return `${clock(loss.time)} ${cause} took ${paths}${loss.isOwnWork ? ", the agent's own work" : ''} → ${advice(remedyOf(loss, workspace))}`
  })
  lists.push(
    ['Tasks', steps.map(({ id, remark, command }) => `${code(id)} ${remark}: ${code(command)}`)],
    ['Warnings', warnings.map(code)],
    [LOSS_TITLE, lost],
    ['Files changed', changedFiles(report).map(([title, paths]) => `${title}: ${code(named(paths, TEXT_COLUMNS))}`)],
    ['Decisions', totalsOf(report)],
  )
  const blocks = lists.filter(([, items]) => items.length > 0).flatMap(([title, items]) => [[`### ${title}`], items.map((item) => `- ${item}`)])
  return [[`## ${code(abbreviated(workspace))}`], ...blocks]
}
