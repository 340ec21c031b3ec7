export { Policy } from './native/binding.js'
