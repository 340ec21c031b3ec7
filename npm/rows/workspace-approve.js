// `ctx.workspaceApprove`, and the paths that `protect` keeps for the person.
import { homedir } from 'node:os'
import z from '@deepseek-ai/schemastery'
import { dshHome, warn } from '../host/process.js'
import { liveSettings } from '../host/settings.js'
import { taskHost } from '../host/tasks.js'
import { ExactApprovals } from '../native/index.js'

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

// A section with no keys is most likely `protect:[…]` with no space. To the engine, this is a list that it cannot make out.
const settings = liveSettings(name, FIELDS, { protect: {} })

/**
 * @param {Context} ctx
 * @param {Record<string, unknown>} [config]
 */
function apply(ctx, config) {
  const host = taskHost(ctx)
  const approvals = new ExactApprovals(homedir(), dshHome(ctx))
  const print = () => {
    const { lines, warnings } = approvals.takeOutput()
    for (const line of lines) ctx.logger.info('%s', `approve: ${line}`)
    for (const warning of warnings) warn(ctx, warning)
  }
  const settle = () => {
    approvals.settle()
    print()
  }

  settings.follow(ctx, config, values => {
    approvals.configure(values, host.protectWith !== undefined)
    print()
  })
  const service = serviceOf(approvals, print)
  ctx.provide('workspaceApprove', service)
  host.protectWith?.(approvals)
  ctx.effect(() => host.loaded('approvals'))

  // The event is only noted here. The store hears of it at the next call, or when the event loop is next free.
  ctx.on('fs/observed', (target, observation, actor) => {
    if (actor !== service && approvals.observe(target, observation)) setImmediate(settle)
  })
  // A protected edit is bound and decided inside the engine.
  ctx.on('tools/result', print)
  ctx.effect(() => settle)
}

/**
 * Every call takes any value, and none throws.
 * @param {ExactApprovals} approvals
 * @param {() => void} print
 * @returns {import('../types/services.js').WorkspaceApproveService}
 */
function serviceOf(approvals, print) {
  /** @type {<T>(result: T) => T} */
  const done = result => {
    print()
    return result
  }
  /** @typedef {Record<string, (first?: unknown, second?: unknown, third?: unknown) => unknown>} Calls */
  return Object.freeze(
    /** @satisfies {Calls} */ ({
      bind: candidate => done(approvals.bind(candidate)),
      approve: (id, who, constraints) => done(approvals.approve(id, who, constraints)) ?? undefined,
      deny: (id, who) => done(approvals.deny(id, who)) ?? undefined,
      revoke: (id, who) => done(approvals.revoke(id, who)) ?? undefined,
      check: candidate => done({ id: undefined, ...approvals.check(candidate) }),
      binding: id => done(approvals.binding(id)) ?? undefined,
      bindings: limit => done(approvals.bindings(limit)),
      statistics: () => done(approvals.statistics()),
    }),
  )
}

export default { name, Config: settings.Config, apply }
