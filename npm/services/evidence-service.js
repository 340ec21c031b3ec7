// `ctx.governanceEvidence`.
import { frozen } from './frozen.js'

/**
 * @param {import('../native/index.js').Governance} governance
 * @param {(session?: import('../host/types.js').Session) => import('../native/index.js').Caller} callerOf
 */
export function evidenceService(governance, callerOf) {
  /** @type {import('../types/services.js').GovernanceEvidenceService} */
  const service = {
    recordAuthorityObserved: (session, snapshot) => frozen(governance.record(callerOf(session), 'observed', snapshot)),
    recordAuthorityRejected: (session, error) => frozen(governance.record(callerOf(session), 'rejected', error)),
    recordAuthorityResult: (session, result, providerKind) =>
      result.ok
        ? service.recordAuthorityObserved(session, result.snapshot)
        : service.recordAuthorityRejected(session, { ...result.error, providerKind }),
    recordLifecycleTransition: (session, result) => frozen(governance.record(callerOf(session), 'transition', result)),
    project: session => frozen(governance.evidence(callerOf(session))),
    async flush() {},
  }
  return Object.freeze(service)
}
