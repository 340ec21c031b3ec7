// Runs each command within the bounds that the engine gives it.
//
// DSH takes an approved call out of its sandbox altogether. So for one that the engine narrows, `shell.resolve` puts the
// mode back, and `sandbox.confine` then adds the bounds to the runner's arguments.
import { AsyncLocalStorage } from 'node:async_hooks'
import { tmpdir } from 'node:os'
import { findHider } from '../native/load.js'
import { contained, warn } from './process.js'
import { textOf } from './sessions.js'
import { wrapMethod } from './wrap.js'

/** @import { Calls, Confined, Context, Dispose, Execution, SandboxPolicy, Services } from './types.js' */
/** @import { Bounds, Engine } from '../native/index.js' */

/**
 * @typedef {object} Running
 * @property {number} id
 * @property {Execution} execution
 * @property {boolean} [isNarrowed]
 * @property {boolean} [isResolved] its command has come through `shell.resolve`
 * @property {boolean} [isOver]
 */

const SEARCH_TOOLS = ['glob', 'grep']
/** Enough of a result to hold the complaint of a program that the sandbox stopped. */
const OUTPUT_TAIL_CHARS = 8000

export class Sandbox {
  /** Settles once the engine knows the runner. */
  ready = Promise.resolve()
  #engine
  #hider = findHider()
  /** @type {AsyncLocalStorage<Running>} */
  #running = new AsyncLocalStorage()
  /** The key under which a policy carries its call's bounds from one service to the other. */
  #bounds = Symbol('bounds')
  /** @type {Set<string>} the services whose methods are wrapped */
  #wrapped = new Set()
  /** @type {Set<Running>} the calls that have been promised bounds */
  #held = new Set()
  /** @type {Dispose[]} wrappers that were unloaded, and stay for those calls alone */
  #retired = []

  /**
   * @param {Context} ctx
   * @param {Engine} engine
   * @param {Calls} calls
   */
  constructor(ctx, engine, calls) {
    this.#engine = engine
    ctx.on('tools/execute', (execution, next) => this.#run(ctx, calls, execution, next), { prepend: true })
    ctx.inject(['sandbox'], scope => this.#wrapSandbox(scope))
    ctx.inject(['shell'], scope => this.#wrapShell(scope))
    ctx.inject(['subprocess'], scope => this.#wrapSearches(scope, calls))
  }

  /** Promises that the call which is now asking for approval can be narrowed, even if the plugin unloads meanwhile. */
  hold() {
    const call = this.#current()
    if (!call || !this.#wrapped.has('shell') || !this.#wrapped.has('sandbox')) return undefined
    this.#held.add(call)
    return { id: call.id, narrow: () => void (call.isNarrowed = true) }
  }

  /** What a call starts can outlive it, and keeps its context. */
  #current() {
    const call = this.#running.getStore()
    return call?.isOver ? undefined : call
  }

  /**
   * @param {Context} ctx
   * @param {Calls} calls
   * @param {Execution} execution
   * @param {() => Promise<import('./types.js').ToolResult>} next
   */
  async #run(ctx, { idOf, readSession, notes }, execution, next) {
    /** @type {Running} */
    const call = { id: idOf(execution), execution }
    try {
      const result = await this.#running.run(call, next)
      if (call.isNarrowed && !call.isResolved && !result.isError) {
        this.#engine.useRunner([])
        warn(ctx, `${execution.name} does not use DSH's shell, and ran with full access. No more calls are narrowed.`)
      }
      contained(ctx, 'a result was not explained', () => {
        const output = textOf(result.content).slice(-OUTPUT_TAIL_CHARS)
        notes.add(execution, this.#engine.boundsNote(call.id, output, result.isError, readSession(execution.agent?.session)))
      })
      return result
    } finally {
      call.isOver = true
      this.#held.delete(call)
      this.#unwrapRetired()
    }
  }

  /** @param {Context} scope */
  #wrapShell(scope) {
    this.#wrap(scope, 'shell', isLoaded =>
      wrapMethod(scope.shell, 'resolve', resolve => request => {
        const [spec, call] = [resolve(request), this.#current()]
        if (!call || !spec.sandboxPolicy || !(isLoaded() || this.#held.has(call))) return spec
        call.isResolved = true
        const mode = call.isNarrowed ? 'workspace-write' : spec.sandboxPolicy.mode
        if (mode === 'danger-full-access') return spec
        return { ...spec, sandboxPolicy: { ...spec.sandboxPolicy, mode, [this.#bounds]: this.#engine.bounds(call.id) } }
      }),
    )
  }

  /** @param {Context} scope */
  #wrapSandbox(scope) {
    this.ready = this.#findRunner(scope.sandbox)
    this.#wrap(scope, 'sandbox', isLoaded =>
      wrapMethod(scope.sandbox, 'confine', confine => (argv, policy, signal) => {
        const standing = () => isLoaded() && this.#engine.standingBounds(policy.workspaceRoot)
        /** @type {Bounds | false} */
        const bounds = Reflect.get(policy, this.#bounds) ?? standing()
        const bound = (/** @type {Confined} */ it) => (bounds ? { ...it, argv: bounds.apply(it.argv, this.#hider) } : it)
        // It gives a promise from DSH 0.2.
        const confined = confine(argv, policy, signal)
        return 'then' in confined ? confined.then(bound) : bound(confined)
      }),
    )
  }

  /** @param {Services['sandbox']} sandbox */
  async #findRunner(sandbox) {
    /** @type {SandboxPolicy} */
    const policy = { mode: 'read-only', workspaceRoot: tmpdir() }
    try {
      this.#engine.useRunner((await sandbox.confine(['true'], policy)).argv, this.#hider)
    } catch {
      // DSH has no sandbox here, and says so itself when a command needs one.
      this.#engine.useRunner([])
    }
  }

  /**
   * DSH's search tools start ripgrep outside the sandbox.
   * @param {Context} scope
   * @param {Calls} calls
   */
  #wrapSearches(scope, { readSession }) {
    this.#wrap(scope, 'subprocess', isLoaded =>
      wrapMethod(scope.subprocess, 'spawn', spawn => spec => {
        const call = this.#current()
        if (!call || !SEARCH_TOOLS.includes(call.execution.name) || !isLoaded()) return spawn(spec)
        return spawn({ ...spec, argv: this.#engine.boundSearch(call.id, spec.argv, readSession(call.execution.agent?.session)) })
      }),
    )
  }

  /**
   * @param {Context} scope
   * @param {string} service
   * @param {(isLoaded: () => boolean) => Dispose | undefined} wrap
   */
  #wrap(scope, service, wrap) {
    scope.effect(() => {
      let isLoaded = true
      const unwrap = wrap(() => isLoaded)
      if (unwrap) this.#wrapped.add(service)
      return () => {
        isLoaded = false
        this.#wrapped.delete(service)
        if (unwrap) this.#retired.push(unwrap)
        this.#unwrapRetired()
      }
    })
  }

  #unwrapRetired() {
    if (this.#held.size === 0) this.#retired.splice(0).forEach(unwrap => unwrap())
  }
}
