export { INVALID_TRANSITION, Policy } from './native/index.js'
export { default } from './rows/warrant.js'
export { ConfigAuthorityProvider, normalizeProviderResult, validateAuthority } from './tasks/authority.js'
export { LIFECYCLE_ACTIONS, LIFECYCLE_STATES, nextState, transition } from './tasks/lifecycle.js'
