// `ctx.governanceEvidence`.
import { frozen } from './frozen.js'

/** @import { Session } from '../host/types.js' */
/** @import { Authority, AuthorityError, AuthorityResult, Caller, Governance, TransitionResult } from '../native/index.js' */
/** @import { GovernanceEvidenceService } from '../types/services.js' */

/**
 * Each `record` call returns its record, and throws on bad input or if the store cannot be written.
 * @param {Governance} governance
 * @param {(session?: Session) => Caller} callerOf
 */
export function evidenceService(governance, callerOf) {
  /** @type {GovernanceEvidenceService} */
  const service = Object.freeze({
    /**
     * @param {Session | undefined} session
     * @param {Authority} snapshot
     */
    recordAuthorityObserved: (session, snapshot) => frozen(governance.recordObserved(callerOf(session), snapshot)),

    /**
     * @param {Session | undefined} session
     * @param {AuthorityError & { providerKind?: string }} error
     */
    recordAuthorityRejected: (session, error) => frozen(governance.recordRejected(callerOf(session), error)),

    /**
     * @param {Session | undefined} session
     * @param {AuthorityResult} result
     * @param {string} [providerKind]
     */
    recordAuthorityResult: (session, result, providerKind) =>
      result.ok
        ? service.recordAuthorityObserved(session, result.snapshot)
        : service.recordAuthorityRejected(session, { ...result.error, providerKind }),

    /**
     * @param {Session | undefined} session
     * @param {TransitionResult} result
     */
    recordLifecycleTransition: (session, result) => frozen(governance.recordTransition(callerOf(session), result)),

    /**
     * The evidence of the workspace's task, from every session. Oldest first.
     * @param {Session} [session]
     */
    project: session => frozen(governance.evidence(callerOf(session))),

    /** Each record is committed before its call returns, so there is nothing to wait for. */
    async flush() {},
  })
  return service
}
