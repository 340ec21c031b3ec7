// `ctx.workspaceApprove`, and `protect`: the paths that change only with the person's consent.
import { homedir } from 'node:os'
import z from '@deepseek-ai/schemastery'
import { dshHome, warnerOf } from '../host/process.js'
import { liveSettings } from '../host/settings.js'
import { taskHost } from '../host/tasks.js'
import { ExactApprovals } from '../native/index.js'
import { workspaceApproveService } from '../services/workspace-approve-service.js'

/** @import { Context } from '../host/types.js' */

const name = 'hook-dsh-workspace-approve'

const POLICY = {
  ...{ read: 'auto', index: 'auto', record: 'auto', suggest: 'auto', message: 'auto' },
  ...{ write: 'approve', commit: 'approve', spawn: 'approve' },
}

// Unknown keys pass through the schema, and the engine refuses them. So does a `protect` of the wrong type, since DSH
// would drop it, and leave its paths open.
const FIELDS = {
  protect: z
    .union([z.array(z.string()), z.any()])
    .description('Globs of the paths that change only with your consent, enabled or not.'),
  enabled: z.boolean().default(false).description('Store bindings, and invalidate one when its file changes.'),
  log: z.boolean().default(true).description('Write the ledger to `logFile`.'),
  logFile: z.string().default(`~/.dsh/playform/${name}.log`).description('Where the ledger is written.'),
  domain: z.string().default('workspace_approve').description('The name that the bindings are stored under.'),
  maxBindings: z.natural().min(1).default(1000).description('How many of the newest bindings `check` looks at.'),
  requireConstraints: z.boolean().default(true).description('Reject a candidate that has no constraints.'),
  policy: z.dict(z.string()).default(POLICY).description('Which operations want an approval. It refuses nothing.'),
}

// A section with no keys is most likely `protect:[…]` typed with no space. It is passed on as a `protect` that is no
// list, so the engine warns and protects every path.
const settings = liveSettings(name, FIELDS, { protect: {} })

/**
 * @param {Context} ctx
 * @param {Record<string, unknown>} [config]
 */
function apply(ctx, config) {
  const host = taskHost(ctx)
  const approvals = new ExactApprovals(homedir(), dshHome(ctx), ledgerOf(ctx), warnerOf(ctx))
  const settle = () => approvals.settle()

  settings.follow(ctx, config, values => approvals.configure(values, host.protectWith !== undefined))
  const service = workspaceApproveService(approvals)
  ctx.provide('workspaceApprove', service)
  host.protectWith?.(approvals)
  ctx.effect(() => host.loaded('approvals'))

  // The event is only noted here. The store hears of it at the next call, or when the event loop is next free.
  ctx.on('fs/observed', (target, observation, actor) => {
    if (actor !== service && approvals.observe(target, observation)) setImmediate(settle)
  })
  ctx.effect(() => settle)
}

/** @param {Context} ctx */
function ledgerOf(ctx) {
  return (/** @type {string} */ line) => ctx.logger.info('%s', `approve: ${line}`)
}

export default { name, Config: settings.Config, apply }
