import { localTime } from '../time.js'
import { visible } from './visible.js'

/** @import { AuditRecord } from '../../native/index.js' */

const DECISION_COLUMNS = 'allowed by classifier'.length
const RISK_COLUMNS = 'dangerous'.length

/**
 * A line for each record and one for its reasons, under a heading wherever the session changes.
 *
 * @param {AuditRecord[]} records
 * @param {AuditRecord} [previous] the one printed last
 */
export function describeRecords(records, previous) {
  return records.flatMap((record, index) => {
    const before = records[index - 1] ?? previous
    const gap = before ? [''] : []
    const heading = before?.session === record.session ? [] : [...gap, headingOf(record)]
    return [...heading, ...linesOf(record)].map(visible)
  })
}

/** @param {AuditRecord} record */
function headingOf({ workspace, session, rootSession }) {
  if (!session) return 'Outside any session'
  return `${workspace}  ${session}${rootSession && rootSession !== session ? `, a child of ${rootSession}` : ''}`
}

/** @param {AuditRecord} record */
function linesOf({ seq, time, outcome, decidedBy, risk, tool, command, cause, why, rules, answers, places }) {
  const decision = (decidedBy ? `${outcome} by ${decidedBy}` : outcome).padEnd(DECISION_COLUMNS)
  const opened = places?.length ? `  (opened ${places.join(', ')})` : ''
  const line = `  #${seq}  ${localTime(time)}  ${decision}  ${risk.padEnd(RISK_COLUMNS)}  ${tool}: ${command}${opened}`
  if (cause === 'routine') return [line]
  if (answers !== null) return [`${line}  (answers #${answers})`]
  return [line, `      ${why}${rules.length > 0 ? ` [${rules.join(', ')}]` : ''}`]
}
