export { Policy } from './index.js'
