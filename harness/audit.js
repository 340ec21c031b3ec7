import { AuditSearch } from '../npm/native/index.js'

/**
 * All the records that match, oldest first.
 * @param {string} dshHome
 * @param {Partial<import('../npm/native/index.js').Filter>} [filter]
 */
export function readAudit(dshHome, filter = {}) {
  const search = new AuditSearch(dshHome, filter)
  return search.read(search.remaining)
}
