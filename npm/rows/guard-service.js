// Turns on the first line of gate 1, which holds every call to its workspace's task.
import z from '@deepseek-ai/schemastery'
import { watchCalls } from '../host/calls.js'
import { warn } from '../host/process.js'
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
  if (engine === undefined) return

  // With no `warrant` row the hooks are this row's to set, and nothing is there to take a person's answer.
  const logWarnings = () => engine.takeWarnings().forEach(warning => warn(ctx, warning))
  watchCalls(ctx, { engine, logWarnings }, session => ({ ...sessionFacts(ctx, session), canAsk: false }))
}

export default { name: 'governed-workflow-guard', inject: ['tools'], Config, apply }
