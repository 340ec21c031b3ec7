// A task and its evidence, as lines. The caller makes them safe to print.

/** @import { EvidenceRecord, TaskStatus } from '../../native/index.js' */

/** @param {TaskStatus} task */
export function describeTask(task) {
  return factsOf(task).map(([name, value]) => `${name.padEnd(11)}${value}`)
}

/**
 * @param {TaskStatus} task
 * @returns {[name: string, value: string][]}
 */
export function factsOf(task) {
  const { authority, workspace, startedAt, lastResult, submission, acceptance, returnReason, changedByOthers } = task
  const rows = {
    Task: authority.taskId,
    Workspace: workspace,
    Source: authority.taskReference ?? authority.source,
    Started: timeOf(startedAt),
    Status: task.status,
    Refused: lastResult.ok ? undefined : `${lastResult.action}: ${lastResult.error.message}`,
    Returned: returnReason,
    Submitted: submission && `${timeOf(submission.time)}, as ${submission.fingerprint}`,
    Accepted: acceptance && `${timeOf(acceptance.time)}, by ${acceptance.by}`,
    Meanwhile: changedByOthers.length > 0 ? `changed outside the scope while no call ran: ${listOf(changedByOthers)}` : undefined,
    Next: task.nextStep,
    Paths: authority.allowedPaths ? listOf(authority.allowedPaths) : 'any',
    Base: authority.baselineRef,
    Branch: authority.candidateBranch,
    Protected: listOf(authority.protectedBranches),
  }
  return Object.entries(rows).flatMap(([name, value]) => (value === undefined ? [] : [[name, value]]))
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
    case 'governance/submission-bound':
      return `bound for review, as ${data.fingerprint}`
    case 'governance/task-accepted':
      return `accepted by ${data.by}, as ${data.fingerprint}`
    case 'governance/task-returned':
      return `returned: ${data.reason}`
    case 'governance/task-closed':
      return 'closed'
    default:
      return type
  }
}

/** @param {readonly string[]} items */
const listOf = (items) => items.join(', ') || 'none'

/** @param {number} milliseconds */
export const timeOf = (milliseconds) => new Date(milliseconds).toISOString().replace(/\.\d+/, '')
