/**
 * @param {() => unknown} work
 * @returns {number} how long it took, in microseconds
 */
export function time(work) {
  const start = performance.now()
  work()
  return (performance.now() - start) * 1000
}

/** @param {number[]} samples at least one */
export function quantiles(samples) {
  const sorted = samples.toSorted((a, b) => a - b)
  const at = (/** @type {number} */ quantile) => sorted[Math.ceil(quantile * sorted.length) - 1] ?? NaN
  return { median: at(0.5), p99: at(0.99), slowest: at(1) }
}

/**
 * @param {string} name
 * @param {string} figure
 */
export function show(name, figure) {
  console.log(`${name.padEnd(10)} ${figure}`)
}
