// What each row's module exports.
import type { Row } from '../../index.js'

declare const row: Row
export default row
