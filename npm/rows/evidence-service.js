// `ctx.governanceEvidence`. Records go to the store: one custom event makes a DSH session impossible to resume.
import { callerOf, taskHost } from '../host/tasks.js'
import { frozen } from '../tasks/frozen.js'

/** @import { Context, Session } from '../host/types.js' */
/** @import { Authority, AuthorityError, AuthorityResult, TransitionResult } from '../native/index.js' */

/** @param {Context} ctx */
function apply(ctx) {
  const { governance } = taskHost(ctx)

  // Each `record` call returns its record, and throws on bad input or if the store cannot be written.
  /** @type {import('../types/services.js').GovernanceEvidenceService} */
  const service = Object.freeze({
    /**
     * @param {Session | undefined} session
     * @param {Authority} snapshot
     */
    recordAuthorityObserved: (session, snapshot) => frozen(governance.recordObserved(callerOf(ctx, session), snapshot)),

    /**
     * @param {Session | undefined} session
     * @param {AuthorityError & { providerKind?: string }} error
     */
    recordAuthorityRejected: (session, error) => frozen(governance.recordRejected(callerOf(ctx, session), error)),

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
    recordLifecycleTransition: (session, result) => frozen(governance.recordTransition(callerOf(ctx, session), result)),

    /**
     * The evidence of the workspace's task, from every session. Oldest first.
     * @param {Session} [session]
     */
    project: session => frozen(governance.evidence(callerOf(ctx, session))),

    /** Each record is committed before its call returns, so there is nothing to wait for. */
    async flush() {},
  })
  ctx.provide('governanceEvidence', service)
}

export default { name: 'governed-workflow-evidence', apply }
