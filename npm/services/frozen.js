/**
 * Freezes plain data, and all that it holds.
 * @template T
 * @param {T} value
 * @returns {Readonly<T>}
 */
export function frozen(value) {
  if (typeof value === 'object' && value !== null) Object.values(value).forEach(frozen)
  return Object.freeze(value)
}
