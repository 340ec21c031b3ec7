// A replay's report, as lines. The caller makes them safe to print.
import { localTime } from '../time.js'
import { opening } from './excerpt.js'
import { counted, grouped } from './numbers.js'

/** @import { Draft, Fate, ReplayReport } from '../../native/index.js' */

const MAX_SHOWN = 20
const COMMAND_COLUMNS = 120
const COUNT_COLUMNS = 9

/** @type {Record<Fate, string>} */
const WOULD = { rule: 'pass by rule', classifier: 'go to the classifier', ask: 'ask you', deny: 'be denied' }

/** @param {ReplayReport} report */
export function describeReplay(report) {
  const sections = [
    overview(report),
    outlook(report),
    dangers(report.dangerous),
    report.draft ? changes(report.draft) : proposals(report.proposals),
    omissions(report),
  ]
  return sections.filter((lines) => lines.length > 0).flatMap((lines, index) => (index > 0 ? ['', ...lines] : lines))
}

/** @param {ReplayReport} report */
function overview({ sessions, calls, prompts: { answered, allowed, rejected, automatic, unanswered } }) {
  const others = `${grouped(automatic)} answered automatically, ${grouped(unanswered)} never answered`
  return [
    `${counted(calls, 'call')} in ${counted(sessions, 'session')}.`,
    `You answered ${counted(answered, 'prompt')}: ${grouped(allowed)} allowed, ${grouped(rejected)} rejected.`,
    ...(automatic + unanswered > 0 ? [`Other prompts: ${others}.`] : []),
  ]
}

/** @param {ReplayReport} report */
function outlook({ draft, ...today }) {
  /** @type {(cells: string[], label: string) => string} */
  const row = (cells, label) => `${cells.map((cell) => cell.padStart(COUNT_COLUMNS)).join('')}  ${label}`.trimEnd()
  /** @type {(title: string, part: 'now' | 'unprompted', fates: Fate[]) => string[]} */
  const table = (title, part, fates) => [
    title,
    ...(draft ? [row(['today', 'draft'], '')] : []),
    ...fates.map((fate) => row([today, ...(draft ? [draft] : [])].map((it) => grouped(it[part][fate])), WOULD[fate])),
  ]
  return [
    ...table('In the Auto tier, the prompts that you answered would:', 'now', ['rule', 'classifier', 'ask', 'deny']),
    ...table('Calls that ran with no prompt would:', 'unprompted', ['ask', 'deny']),
  ]
}

/** @param {ReplayReport['dangerous']} dangerous */
function dangers({ count, calls }) {
  if (count === 0) return ['No dangerous call ran with no prompt.']
  return [
    `${counted(count, 'dangerous call')} ran with no prompt${count > MAX_SHOWN ? `. The newest ${MAX_SHOWN}` : ''}:`,
    ...calls
      .slice(-MAX_SHOWN)
      .flatMap((call) => [
        `  ${localTime(call.time)}  ${textOf(call)}`,
        `      ${opening(call.why, COMMAND_COLUMNS)} [${call.rule}]`,
        `      ${call.workspace}  ${call.session}`,
      ]),
  ]
}

/** @param {Draft} draft */
function changes({ changed, changes }) {
  if (changed === 0) return ['The draft changes nothing.']
  return [
    `The draft changes ${counted(changed, 'call')}${changes.length > MAX_SHOWN ? '. The most frequent' : ''}:`,
    ...changes.slice(0, MAX_SHOWN).flatMap(({ count, from, to, rules, ...call }) => {
      const by = rules.length > 0 ? ` [${rules.join(', ')}]` : ''
      return [`  ${grouped(count)} x ${textOf(call)}`, `      would ${WOULD[to]}, not ${WOULD[from]}${by}`]
    }),
  ]
}

/** @param {ReplayReport['proposals']} proposals */
function proposals(proposals) {
  if (proposals.length === 0) return []
  return [
    'Rules that you could add. None is installed; try them first with --rules <file>:',
    ...proposals.flatMap(({ toml }) => ['', ...toml.trimEnd().split('\n')]),
  ]
}

/** @param {ReplayReport} report */
function omissions({ skipped, copies, callsOfAbsentParents }) {
  const unknown = Object.entries(skipped.unknownEvents)
  /** @type {[count: number, noun: string, rest: string][]} */
  const kinds = [
    [skipped.tornTails, 'torn tail', ''],
    [skipped.damagedLines, 'damaged line', ''],
    [skipped.oversizedLines, 'line', ' over 8 MB'],
    ...unknown.map(([type, count]) => /** @type {[number, string, string]} */ ([count, 'unknown event', `: ${type}`])),
    [copies, 'further log', ' of the same sessions'],
    [callsOfAbsentParents, 'call', ' that a fork inherited from a session that is not among these logs'],
  ]
  const lines = kinds.flatMap(([count, noun, rest]) => (count > 0 ? [`  ${counted(count, noun)}${rest}`] : []))
  return lines.length > 0 ? ['Skipped:', ...lines] : []
}

/** @param {{ tool: string, command: string }} call */
const textOf = ({ tool, command }) => opening(`${tool}: ${command}`, COMMAND_COLUMNS)
