// The source of index.d.ts: all that npm/index.js exports, and the types that go with it.
import type { Row } from './services.js'

export * from '../index.js'
export type * from './services.js'
export type {
  AssessContext,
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
  PolicyConfig,
  Reason,
  RuleMatch,
  Span,
  ToolCall,
  TransitionResult,
} from '../native/index.js'
export type { PolicyAssessment, PolicyOptions } from '../policy.js'
export type { GitHubIssueConfig, GitHubTransport } from '../tasks/github-issue-provider.js'

declare const warrant: Row
export default warrant
