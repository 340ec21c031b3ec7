// Provides `ctx.governanceEvidence`. Records go to the store: one custom event makes a DSH session impossible to resume.
import { callerOf, taskHost } from '../host/tasks.js'
import { evidenceService } from '../services/evidence-service.js'

/** @param {import('../host/types.js').Context} ctx */
function apply(ctx) {
  ctx.provide('governanceEvidence', evidenceService(taskHost(ctx).governance, session => callerOf(ctx, session)))
}

export default { name: 'governed-workflow-evidence', apply }
