// `dsh-warrant/policy`: for a short-lived program, such as a hook, that should not wait for the plugin to load.
export { Policy } from './native/binding.js'
