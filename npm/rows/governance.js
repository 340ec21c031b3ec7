// `ctx.governance`, the authority that a profile configures, and `/task`.
import { moveTask } from '../host/freeze.js'
import { isRowEnabled, registerCommand, warn } from '../host/process.js'
import { callerOf, taskHost } from '../host/tasks.js'
import { ConfigAuthorityProvider } from '../services/authority.js'
import { governanceService } from '../services/governance-service.js'

/** @import { Context } from '../host/types.js' */

const GITHUB_ROW = { id: 'governed-workflow-github', name: 'dsh-warrant/github-issue-authority-service' }

/**
 * The config has no schema, which would fill in a missing list. With a bad authority, agents can only read.
 * @param {Context} ctx
 * @param {{ authority?: unknown } | null} [config]
 */
function apply(ctx, config) {
  const { authority = null, ...others } = config ?? {}
  const [unknownKey] = Object.keys(others)
  if (unknownKey !== undefined) throw new Error(`${unknownKey}: is not a known key of the governed-workflow row`)

  const host = taskHost(ctx)
  const { governance } = host
  const configured = authority === null ? undefined : new ConfigAuthorityProvider(authority)

  governance.forgetAuthority()
  if (configured) {
    const result = governance.observe(callerOf(ctx, undefined), configured.kind, configured.resolve())
    if (!result.ok) warn(ctx, `authority: ${result.error.message}. Until that is mended, agents can only read.`)
  }
  // The GitHub row loads after this one. Agents can only read from now until it has its authority.
  if (isRowEnabled(ctx, GITHUB_ROW)) governance.awaitAuthority()

  const loaded = new AbortController()
  ctx.effect(() => () => loaded.abort())
  ctx.effect(() => host.loaded('authority'))
  ctx.provide(
    'governance',
    governanceService({
      governance,
      configured,
      callerOf: session => callerOf(ctx, session),
      move: (caller, action) => moveTask(ctx, governance, caller, action),
      unloaded: loaded.signal,
    }),
  )
  registerCommand(ctx, {
    name: 'task',
    description: "Show the status of this workspace's task",
    run: (_, session) => governance.describe(callerOf(ctx, session)),
  })
}

export default { name: 'governed-workflow', apply }
