// The parts of an `EvidenceRecord` that the store holds as plain text and JSON.
import type { Authority, LifecycleState } from '../native/index.js'

export type EvidenceType = `governance/${
  | 'authority-observed'
  | 'authority-rejected'
  | 'lifecycle-transition'
  | 'submission-bound'
  | 'task-accepted'
  | 'task-returned'
  | 'task-closed'}`

/**
 * Observed: `authority`. Rejected: `providerKind?`, `code`, `field?`, `message`.
 * A transition: `ok`, `from`, `action`, and `to` or `error`.
 * Bound: `fingerprint`. Accepted: `by`, `fingerprint`. Returned: `reason`.
 */
export interface EvidenceData {
  schemaVersion: 1
  authority?: Authority
  providerKind?: string
  code?: string
  field?: string
  message?: string
  ok?: boolean
  from?: string
  action?: string
  to?: LifecycleState
  error?: { code: string; message: string }
  fingerprint?: string
  by?: string
  reason?: string
}
