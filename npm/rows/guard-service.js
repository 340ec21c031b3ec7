// Makes the engine check every call against its workspace's task.
import z from '@deepseek-ai/schemastery'
import { watchCalls } from '../host/calls.js'
import { followJobs } from '../host/freeze.js'
import { sessionFacts } from '../host/sessions.js'
import { taskHost } from '../host/tasks.js'

/** @import { Context } from '../host/types.js' */

// Unknown keys pass through the schema, and the engine refuses them.
const Config = z.object({
  enforce: z
    .union(['always', 'when-tasked'])
    .description('`always`: no task, no changes. `when-tasked`, the default in the bundle, leaves such a project alone.'),
  readOnlyTools: z.array(z.string()).description('More tools that may run while the task is not RUNNING.'),
})

/**
 * @param {Context} ctx
 * @param {{ enforce?: 'always' | 'when-tasked', readOnlyTools?: string[] }} [config]
 */
function apply(ctx, config) {
  const host = taskHost(ctx)
  const { governance, bareEngine: engine } = host
  governance.enableGuard(config, engine !== undefined)
  ctx.effect(() => host.loaded('guard'))
  followJobs(ctx, governance)
  if (engine === undefined) return

  // With no `warrant` row, this row sets the hooks itself. Nothing would receive a person's answer, so nobody is asked.
  watchCalls(ctx, engine, { readSession: session => ({ ...sessionFacts(ctx, session), canAsk: false }) })
}

export default { name: 'governed-workflow-guard', inject: ['tools'], Config, apply }
