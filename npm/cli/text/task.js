// A task and its evidence, as lines. The caller makes them safe to print.

/** @import { EvidenceRecord, TaskStatus } from '../../native/index.js' */

/** @param {TaskStatus} task */
export function describeTask({ authority, workspace, state, startedAt, nextActions, lastResult }) {
  const rows = {
    Task: authority.taskId,
    Workspace: workspace,
    Source: authority.taskReference ?? authority.source,
    Started: timeOf(startedAt),
    State: state,
    Refused: lastResult.ok ? undefined : `${lastResult.action}: ${lastResult.error.message}`,
    Next: nextActions.length > 0 ? `the agent's ${nextActions.join(' or ')}` : 'your review, then `task close`',
    Paths: authority.allowedPaths ? listOf(authority.allowedPaths) : 'any',
    Base: authority.baselineRef,
    Branch: authority.candidateBranch,
    Protected: listOf(authority.protectedBranches),
  }
  return Object.entries(rows).flatMap(([name, value]) => (value === undefined ? [] : `${name.padEnd(11)}${value}`))
}

/** @param {EvidenceRecord} record */
export function describeEvidence(record) {
  return `${timeOf(record.time)}  ${eventOf(record)}`
}

/** @param {EvidenceRecord} record */
function eventOf({ type, data }) {
  switch (type) {
    case 'governance/authority-observed':
      return `authority for ${data.authority?.taskId}, from ${data.authority?.source}`
    case 'governance/authority-rejected':
      return `authority rejected: ${data.message}`
    case 'governance/lifecycle-transition':
      return `${data.action}${data.ok ? `: ${data.from} -> ${data.to}` : ` refused: ${data.error?.message}`}`
    case 'governance/task-closed':
      return 'closed'
    default:
      return type
  }
}

/** @param {readonly string[]} items */
const listOf = (items) => items.join(', ') || 'none'

/** @param {number} milliseconds */
const timeOf = (milliseconds) => new Date(milliseconds).toISOString().replace(/\.\d+/, '')
