import { localTime } from '../time.js'
import { opening } from './excerpt.js'
import { abbreviated } from './paths.js'
import { visible } from './visible.js'

/** @import { ListedDecision } from '../../native/index.js' */

const DECISION_COLUMNS = 'allowed by classifier'.length
const RISK_COLUMNS = 'dangerous'.length
const TEXT_COLUMNS = 240

/**
 * A line for each decision and one for its reasons, under a heading wherever the session changes.
 *
 * @param {ListedDecision[]} records
 * @param {ListedDecision} [previous] the one printed last
 */
export function describeDecisions(records, previous) {
  return records.flatMap((record, index) => {
    const before = records[index - 1] ?? previous
    const gap = before ? [''] : []
    const heading = before?.session === record.session ? [] : [...gap, headingOf(record)]
    return [...heading, ...linesOf(record)].map(visible)
  })
}

/** @param {ListedDecision} record */
function headingOf({ workspace, session, rootSession }) {
  if (!session) return 'Outside any session'
  return `${workspace}  ${session}${rootSession && rootSession !== session ? `, a child of ${rootSession}` : ''}`
}

/** @param {ListedDecision} record */
function linesOf({ seq, time, outcome, decidedBy, risk, tool, command, cause, why, rules, places }) {
  const decision = (decidedBy ? `${outcome} by ${decidedBy}` : outcome).padEnd(DECISION_COLUMNS)
  const call = opening(`${tool}: ${command}`, TEXT_COLUMNS)
  const opened = places?.length ? `  (opened ${opening(places.map(abbreviated).join(', '), TEXT_COLUMNS)})` : ''
  const line = `  #${seq}  ${localTime(time)}  ${decision}  ${risk.padEnd(RISK_COLUMNS)}  ${call}${opened}`
  if (cause === 'routine') return [line]
  const reasons = opening(why.replace(/\s*\n\s*/g, ' ⏎ '), TEXT_COLUMNS)
  return [line, `      ${reasons}${rules.length > 0 ? ` [${rules.join(', ')}]` : ''}`]
}
