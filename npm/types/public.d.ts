// The source of index.d.ts: all that npm/index.js exports, and the types that go with it.
import type { Row } from './services.js'

export * from '../index.js'
export type * from './policy.js'
export type * from './services.js'
export type {
  Assessment,
  Authority,
  AuthorityError,
  AuthorityResult,
  Binding,
  BindingCheck,
  BindingStatistics,
  Effect,
  EvidenceRecord,
  GovernanceSnapshot,
  LifecycleAction,
  LifecycleState,
  PolicyAssessment,
  Reason,
  RuleMatch,
  Span,
  TransitionResult,
} from '../native/index.js'
export type { GitHubIssueConfig, GitHubTransport } from '../services/github-issue-provider.js'

declare const warrant: Row
export default warrant
