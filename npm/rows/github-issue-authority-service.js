// Gives the profile the authority that a GitHub Issue holds. Until GitHub has answered, agents can only read.
import { warn } from '../host/process.js'
import { GitHubIssueAuthorityProvider } from '../services/github-issue-provider.js'

/** @import { Context } from '../host/types.js' */
/** @import { GitHubIssueConfig } from '../services/github-issue-provider.js' */
/** @import { governanceService } from '../services/governance-service.js' */

/**
 * The engine checks the config, as a schema's complaint would quote a token that was put in `tokenEnv` by mistake.
 * @param {Context & { governance: ReturnType<typeof governanceService> }} ctx
 * @param {GitHubIssueConfig} config
 */
function apply(ctx, config) {
  const provider = new GitHubIssueAuthorityProvider(config)
  ctx.effect(() => {
    const loaded = new AbortController()
    ctx.governance.observeAuthority(provider, { signal: loaded.signal }).then(result => {
      if (!result.ok && !loaded.signal.aborted) warn(ctx, `the Issue gave no task: ${result.error.message}`)
    })
    return () => loaded.abort()
  })
}

export default { name: 'governed-workflow-github', inject: ['governance'], apply }
