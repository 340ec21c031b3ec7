// What other plugins can use. docs/task-api.md and docs/exact.md describe each call.
import type {
  Authority,
  AuthorityError,
  AuthorityResult,
  Binding,
  BindingCheck,
  BindingStatistics,
  EvidenceRecord,
  GovernanceSnapshot,
  LifecycleAction,
  TransitionResult,
} from '../native/index.js'

/** A cordis plugin. It checks its config when it loads. */
export interface Row {
  name: string
  inject?: string[]
  apply(ctx: object, config?: Record<string, unknown>): void
}

/** One of DSH's sessions. It picks the workspace; without one, a call acts on the process's folder. */
export interface DshSession {
  id: string
  header: { cwd?: string }
}

export interface AuthorityProvider {
  /** The `source` of the authority that it gives. */
  kind: string
  /** Gives an `AuthorityResult`, or a promise of one. It is validated again. */
  resolve(options: { signal: AbortSignal }): unknown
}

/** `ctx.governance`. Results are deeply frozen. */
export interface GovernanceService {
  snapshot(session?: DshSession): GovernanceSnapshot
  acceptedAuthority(session?: DshSession): Authority | null
  /** RUN, COMPLETE and SUBMIT_REVIEW read every file of the workspace, and block the event loop meanwhile. */
  apply(action: LifecycleAction, session?: DshSession): TransitionResult
  /** The same, off the event loop. */
  applyAsync(action: LifecycleAction, session?: DshSession): Promise<TransitionResult>
  /** Until the provider has given an authority, agents in every workspace can only read. Never rejects. */
  observeAuthority(
    provider?: AuthorityProvider,
    options?: { signal?: AbortSignal; session?: DshSession },
  ): Promise<AuthorityResult>
}

/** `ctx.governanceEvidence`. A `record` call throws on bad input, or if the store cannot be written. */
export interface GovernanceEvidenceService {
  /** The evidence of the workspace's task, from every session. Oldest first. */
  project(session?: DshSession): readonly EvidenceRecord[]
  recordAuthorityObserved(session: DshSession | undefined, snapshot: Authority): EvidenceRecord
  recordAuthorityRejected(
    session: DshSession | undefined,
    error: AuthorityError & { providerKind?: string },
  ): EvidenceRecord
  recordAuthorityResult(session: DshSession | undefined, result: AuthorityResult, providerKind?: string): EvidenceRecord
  recordLifecycleTransition(session: DshSession | undefined, result: TransitionResult): EvidenceRecord
  /** Each record is committed before its call returns, so there is nothing to wait for. */
  flush(session?: DshSession): Promise<void>
}

/** One content of one version of a file. */
export interface Candidate {
  path: string
  fingerprint: string
  version: string
}

/** `ctx.workspaceApprove`. No call throws, and an unknown id gives `undefined`. */
export interface WorkspaceApproveService {
  bind(candidate: Candidate & { constraints?: readonly string[]; summary?: string }): Binding
  approve(id: string, who: string, constraints?: readonly string[]): Binding | undefined
  deny(id: string, who: string): Binding | undefined
  revoke(id: string, who: string): Binding | undefined
  /** Act on the candidate only if the decision is `approved`. */
  check(candidate: Candidate): BindingCheck
  binding(id: string): Binding | undefined
  /** Newest first. */
  bindings(limit?: number): Binding[]
  statistics(): BindingStatistics
}

/** The services, by their names on a context. */
export interface WarrantServices {
  governance: GovernanceService
  governanceEvidence: GovernanceEvidenceService
  workspaceApprove: WorkspaceApproveService
}
