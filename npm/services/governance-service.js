// `ctx.governance`. The engine holds the state; this waits for providers.
import { unlessAborted } from '../host/abort.js'
import { validateAuthority } from './authority.js'
import { frozen } from './frozen.js'

/** @import { Session } from '../host/types.js' */
/** @import { AuthorityResult, Caller, Governance } from '../native/index.js' */
/** @import { AuthorityProvider, GovernanceService } from '../types/services.js' */

/**
 * @param {object} parts
 * @param {Governance} parts.governance
 * @param {(session?: Session) => Caller} parts.callerOf
 * @param {Governance['applyAsync']} parts.move
 * @param {AuthorityProvider | undefined} parts.configured the provider of the row's own `authority`
 * @param {AbortSignal} parts.unloaded
 */
export function governanceService({ governance, callerOf, move, configured, unloaded }) {
  /** @type {GovernanceService} */
  const service = {
    snapshot: session => frozen(governance.snapshot(callerOf(session))),
    acceptedAuthority: session => frozen(governance.snapshot(callerOf(session))).authority,
    apply: (action, session) => frozen(governance.apply(callerOf(session), String(action))),
    applyAsync: async (action, session) => frozen(await move(callerOf(session), String(action))),
    async observeAuthority(provider = configured, { signal, session } = {}) {
      if (!provider) return validateAuthority(undefined)
      const refusal = unloaded.aborted ? CANCELLED : governance.awaitAuthority()
      if (refusal) return frozen(refusal)
      const { kind, answer } = await consult(provider, signal ? AbortSignal.any([signal, unloaded]) : unloaded)
      // If this row was reloaded meanwhile, the engine now waits for the new row's provider, and must not get this answer.
      return frozen(unloaded.aborted ? CANCELLED : governance.observe(callerOf(session), kind, answer))
    },
  }
  return Object.freeze(service)
}

const CANCELLED = unavailable('the observation was cancelled')

/**
 * @param {AuthorityProvider} provider
 * @param {AbortSignal} signal
 */
async function consult(provider, signal) {
  let kind = 'unknown'
  try {
    if (typeof provider.kind !== 'string') return { kind, answer: unavailable('the provider has no kind') }
    kind = provider.kind
    signal.throwIfAborted()
    const answer = await unlessAborted(Promise.resolve(provider.resolve({ signal })), signal)
    signal.throwIfAborted()
    return { kind, answer }
  } catch {
    // What was thrown can hold a credential, and this message reaches the store and the model.
    return { kind, answer: signal.aborted ? CANCELLED : unavailable('the provider threw an error') }
  }
}

/**
 * @param {string} message
 * @returns {AuthorityResult}
 */
function unavailable(message) {
  return { ok: false, error: { code: 'AUTHORITY_UNAVAILABLE', message } }
}
