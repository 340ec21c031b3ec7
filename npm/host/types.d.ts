// The parts of DSH that this plugin uses. They are declared here because importing a host package would tie the
// plugin to one host version.
import type { ClassifierReply, Engine, ExactApprovals, Governance, Row, SessionFacts } from '../native/index.js'
import type { GrantReply } from '../protocol.js'
import type { PolicyConfig } from '../types/policy.js'
import type { Notifier } from './notify.js'
import type { Questions } from './questions.js'
import type { Sandbox } from './sandbox.js'

export type Dispose = () => void

/** Never rejects: a failure is a reply too. */
export type Classify = (prompt: { system: string; message: string }, cancel?: AbortSignal) => Promise<ClassifierReply>

/** What is left out falls back to DSH's default model. */
export interface ModelChoice {
  provider?: string | null
  model?: string | null
}

/** What the hooks share. */
export interface Gates {
  engine: Engine
  notifier: Notifier
  questions: Questions
  sandbox: Sandbox
  classify: Classify
  modelChoice: ModelChoice
}

/** What the hooks on a tool call share. */
export interface Calls {
  idOf(execution: Execution): number
  readSession(session?: Session): SessionFacts
  notes: Notes
}

export interface Notes {
  /** Tells the model with this call's result. */
  add(execution: Execution, note: string | null | undefined): void
}

/** `ctx.warrant`, for this package's own rows. */
export interface WarrantService {
  enableAutoTier(config: PolicyConfig & ModelChoice, presets: string[], classify: Classify): Dispose
  grants: Grants
}

export interface Grants {
  /** Disposing ends every grant. */
  enable(): Dispose
  /** Takes the ids as the browser sent them. */
  give(sessionId: unknown, questionId: unknown): GrantReply
  end(session: string): void
}

/** An approval request that is before the person. */
export interface Question {
  /** Unlike a ticket, it is never used again, even after a restart. */
  id: string
  ticket: number
  request: ApprovalRequest
  /** On the clock of `performance.now()`. */
  deadline?: number
  allow(): void
}

/** `ctx.warrantTasks`, for this package's own rows. */
export interface TaskHost {
  governance: Governance
  /** Set where there is no `warrant` row, and so no hook yet. */
  bareEngine?: Engine
  /** Has gate 1 enforce the service's `protect`. Missing where there is no `warrant` row. */
  protectWith?(approvals: ExactApprovals): void
  /** Says that a row has told the engine its config. */
  loaded(row: Row): Dispose
}

export interface ToolDefinition {
  name: string
  description: string
  parameters: object
  output: { schema: object; render(args: unknown, value: unknown): Block[] }
  execute(args: Record<string, unknown> | null, execution: Execution): Promise<unknown>
}

export interface Block {
  type: string
  text?: string
}

export interface SessionEvent {
  type: string
  data: { turn?: number; source?: { kind: string }; content: Block[] }
}

export interface Session {
  id: string
  header: { cwd?: string; origin?: string; parentSession?: string }
  /** Until 0.1.2. */
  events?: readonly SessionEvent[]
  snapshotEvents?(): readonly SessionEvent[]
}

export interface Agent {
  session: Session
}

export interface Job {
  id: string
  kind: string
  status: string
  /** The session, under one name or the other. A job of the host's own has none. */
  owner?: string
  ownerSession?: string
}

export interface ToolSchema {
  parameters?: { properties?: object }
}

export interface Execution {
  name: string
  callId: string
  arguments: unknown
  agent?: Agent
  /** Set for a call that a Code Mode program makes. */
  parent?: unknown
  /** Later hosts have one or both. */
  schema?: ToolSchema
  definition?: ToolSchema
}

export interface ToolResult {
  isError: boolean
  content: readonly Block[]
}

export interface PreDecision {
  kind: string
  reason?: string
}

export interface PostDecision {
  kind: string
  feedback?: readonly Block[]
  content?: readonly Block[]
  additionalContexts?: unknown[]
}

export interface ApprovalRequest {
  agent: Agent
  toolName: string
  callId?: string
  reason?: string
  signal?: AbortSignal
}

export interface Chunk {
  type: string
  index?: number
  text?: string
  blockType?: string
  block?: Block
  reason?: { kind: string; failure?: { message?: string } }
}

export interface Llm {
  stream(options: object): AsyncIterable<Chunk>
  resolveModelInfo?(
    provider: string,
    model: string,
    signal: AbortSignal,
  ): Promise<{ reasoning?: { efforts?: { id: string }[] } }>
}

export interface LoaderEntry {
  disabled: boolean
  options: { id: string; name: string; config?: Record<string, unknown> }
}

export interface SandboxPolicy {
  mode: string
  workspaceRoot: string
}

export interface Confined {
  argv: string[]
}

/** What the agent loop waits for. Only a stand-in can be withdrawn. */
interface Readiness {
  withdraw?: Dispose
}

export interface Services {
  agentDefaultModel: { currentSelection?(): ModelChoice | undefined }
  agents: { list?(): Agent[] }
  approval: {
    effectivePolicy?(session: Session): string
    overrideOf?(session: Session): string | undefined
    config?: { policy?: string }
  }
  commands: { register?(command: { name: string; description: string; handler(call: { agent: Agent }): object }): void }
  connection: {
    /** Behind the login, on hosts that have one. */
    fetch?: {
      register?(route: {
        path: string
        methods: string[]
        requestBody: 'buffered'
        fetch(request: Request): Promise<Response>
      }): void
    }
    rpc: {
      handle(
        channel: string,
        handler: (endpoint: string, payload: unknown) => Promise<object>,
        options: { authority: 'loopback' | 'trusted-host' },
      ): void
    }
  }
  dshHomePath: () => string
  jobs: {
    list(owner: Agent | string): Job[]
    kill(id: string, owner: Agent | string, reason: string): unknown
    wait(id: string, timeoutMs: number, owner: Agent | string): Promise<Job>
  }
  llm: Llm
  loader: { entries(): Iterable<LoaderEntry>; await?(): Promise<void> }
  permissionPresets: {
    names: string[]
    current(of: Session | readonly SessionEvent[]): unknown
    optionOf?(name: string): { name: string }
    registerAuto?: unknown
  }
  sandbox: { confine(argv: string[], policy: SandboxPolicy, signal?: AbortSignal): Confined | Promise<Confined> }
  sandboxPolicy: { resolve(request: { session?: Session }): SandboxPolicy }
  sessions: { get(id: string): Session | undefined }
  settings: {
    /** Until 0.1.7. */
    register?(
      section: string,
      schema: unknown,
      options: { base: object },
    ): { get(): Record<string, unknown>; watch(listener: () => void): Dispose }
  }
  shell: { resolve(request: object): { sandboxPolicy?: SandboxPolicy } }
  skills: { register(skill: { name: string; description: string; source: string; content: string }): Dispose }
  subprocess: { spawn(spec: { argv: string[] }): unknown }
  tools: {
    get?(name: string, agent?: Agent): ToolSchema | undefined
    guard(guard: (execution: Execution) => string | undefined): Dispose
    register(tool: ToolDefinition): Dispose
  }
  warrant: WarrantService
  warrantReady: Readiness
  warrantTasks: TaskHost
  warrantTasksReady: Readiness
  webServer: { port?: number }
  /** From 0.2.1. */
  workingDirectory: { get(session: Session): string }
}

export interface Events {
  'agent/disposed'(event: { agent: Agent }): void
  'approval/request'(request: ApprovalRequest, next: () => Promise<string>): Promise<string>
  'fs/edit-intent'(target: { displayPath: string }, actor: Execution | undefined, next: () => unknown): unknown
  'fs/observed'(target: unknown, observation: unknown, actor: unknown): void
  'fs/write-intent': Events['fs/edit-intent']
  'loader/partial-dispose'(): void
  'loader/volatile-update'(): void
  'session/disposed'(session: Session): void
  'session/event'(session: Session, event: SessionEvent): void
  'tools/execute'(execution: Execution, next: () => Promise<ToolResult>): Promise<ToolResult>
  'tools/post-execute'(execution: Execution, result: ToolResult, next: () => Promise<PostDecision>): Promise<PostDecision>
  'tools/pre-execute'(execution: Execution, next: () => Promise<PreDecision>): Promise<PreDecision>
  'tools/result'(execution: Execution, result: ToolResult): void
}

/** A service can be read as a property only by a row that injects it. */
export interface Context extends Services {
  root: Context
  logger: Record<'info' | 'warn', (format: string, ...values: unknown[]) => void>
  effect(setUp: () => Dispose): void
  get<Name extends keyof Services>(name: Name): Services[Name] | undefined
  inject(names: (keyof Services)[], apply: (ctx: Context) => void): void
  on<Name extends keyof Events>(name: Name, listener: Events[Name], options?: { prepend: boolean }): Dispose
  provide(name: string, value: unknown): Dispose
}
