export { Policy } from './native/index.js'
export { default } from './rows/warrant.js'
