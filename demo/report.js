/** @import { AuditRecord } from '../npm/native/index.js' */
/** @import { Step } from '../harness/model.js' */

/**
 * Describes one call of the demo, from its audit records.
 *
 * @param {Step} step
 * @param {AuditRecord[]} audit
 */
export function describeStep(step, audit) {
  const records = audit.filter((record) => record.call === step.id)
  const [first, last] = [records.at(0), records.at(-1)]
  const escalation = step.arguments.sandbox_permissions ? '   (asks to leave the sandbox)' : ''
  const decision =
    first && last
      ? [`${last.outcome} by ${last.decidedBy ?? 'nobody'}`, reasonOf(first)]
      : ['ran in the sandbox', 'nothing to ask, so nothing to record']
  return [`$ ${step.arguments.command}${escalation}`, ...decision.map((line) => `    ${line}`)].join('\n')
}

/** @param {AuditRecord} record */
function reasonOf({ risk, cause, why }) {
  // For this cause, `why` already says that the call is dangerous.
  return cause === 'dangerous' ? why : `${risk}: ${why}`
}
