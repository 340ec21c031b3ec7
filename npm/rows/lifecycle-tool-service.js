// The agent's two tools. With neither can it give itself a task, accept its own work or reopen a finished task.
import { moveTask } from '../host/freeze.js'
import { callerOf, taskHost } from '../host/tasks.js'
import { LIFECYCLE_ACTIONS } from '../services/lifecycle.js'

/** @import { Context } from '../host/types.js' */

const ACTIONS = LIFECYCLE_ACTIONS.filter(action => action !== 'OBSERVE_AUTHORITY')

const [text, flag] = [{ type: 'string' }, { type: 'boolean' }]
const orNull = (/** @type {object} */ schema) => ({ oneOf: [schema, { type: 'null' }] })
const texts = { type: 'array', items: text }

/** @type {(required: Record<string, object>, optional?: Record<string, object>) => object} */
const objectOf = (required, optional) => ({
  type: 'object',
  properties: { ...required, ...optional },
  required: Object.keys(required),
  additionalProperties: false,
})

/** @param {Parameters<typeof objectOf>} properties */
const outputOf = (...properties) => ({
  schema: objectOf(...properties),
  render: (/** @type {unknown} */ _, /** @type {unknown} */ value) => [{ type: 'text', text: JSON.stringify(value) }],
})

/** @param {Context} ctx */
function apply(ctx) {
  const { governance } = taskHost(ctx)

  ctx.tools.register({
    name: 'governance_status',
    description: "Show the state and the limits of this workspace's governed task, if it has one. Changes nothing.",
    parameters: objectOf({}),
    output: outputOf({
      state: text,
      authorityAccepted: flag,
      taskId: orNull(text),
      lastAction: orNull(text),
      lastOk: orNull(flag),
      lastFrom: orNull(text),
      lastTo: orNull(text),
    }, {
      status: text,
      folder: text,
      allowedPaths: orNull(texts),
      protectedBranches: texts,
      candidateBranch: orNull(text),
      returnReason: text,
    }),
    async execute(_, { agent }) {
      const caller = callerOf(ctx, agent?.session)
      const { state, authority, lastResult: last } = governance.snapshot(caller)
      const { stage, folder, returnReason } = governance.briefing(caller)
      return {
        state,
        authorityAccepted: authority !== null,
        taskId: authority?.taskId ?? null,
        lastAction: last?.action ?? null,
        lastOk: last?.ok ?? null,
        lastFrom: last?.from ?? null,
        lastTo: last?.ok ? last.to : null,
        ...(authority && {
          status: stage,
          folder,
          allowedPaths: authority.allowedPaths ?? null,
          protectedBranches: authority.protectedBranches,
          candidateBranch: authority.candidateBranch ?? null,
        }),
        ...(returnReason && { returnReason }),
      }
    },
  })

  ctx.tools.register({
    name: 'governance_transition',
    description:
      'Move a governed task on: ADMIT_TASK, then RUN, then COMPLETE or BLOCK, then SUBMIT_REVIEW. Changes are only ' +
      'possible between RUN and COMPLETE or BLOCK, and no action leads back. Of no use where there is no task.',
    parameters: objectOf({ action: { ...text, enum: ACTIONS } }),
    output: outputOf({ ok: flag, from: text, action: text, to: orNull(text), code: orNull(text), message: orNull(text) }),
    // DSH does not check the arguments against `parameters`. The engine refuses what is no action.
    async execute(args, { agent }) {
      const requested = typeof args?.action === 'string' ? args.action : String(JSON.stringify(args?.action))
      const caller = callerOf(ctx, agent?.session)
      const result = await moveTask(ctx, governance, caller, requested)
      const { ok, from, action } = result
      return result.ok
        ? { ok, from, action, to: result.to, code: null, message: action === 'RUN' ? atRun(governance.briefing(caller)) : null }
        : { ok, from, action, to: null, code: result.error.code, message: result.error.message }
    },
  })
}

/** @param {import('../native/index.js').TaskBriefing} briefing */
function atRun({ returnReason, limitsInWords }) {
  return [returnReason && `The reviewer returned this task: ${returnReason}`, limitsInWords].filter(Boolean).join('\n')
}

export default { name: 'governed-workflow-lifecycle-tools', inject: ['tools'], apply }
