export {
  GOVERNANCE_DENY_NO_AUTHORITY,
  GOVERNANCE_DENY_NOT_RUNNING,
  GOVERNANCE_DENY_TERMINAL_STATE,
  INVALID_TRANSITION,
} from './native/index.js'
export { Policy } from './policy.js'
export { default } from './rows/warrant.js'
export { ConfigAuthorityProvider, normalizeProviderResult, validateAuthority } from './services/authority.js'
export { GitHubIssueAuthorityProvider, parseV1AuthorityBlock } from './services/github-issue-provider.js'
export { evaluateGovernanceToolPolicy } from './services/guard.js'
export { LIFECYCLE_ACTIONS, LIFECYCLE_STATES, nextState, transition } from './services/lifecycle.js'
