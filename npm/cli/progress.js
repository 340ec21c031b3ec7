const QUIET_AT_FIRST_MS = 500
const TERMINAL_EVERY_MS = 100
const LOG_EVERY_MS = 5000
const CLEAR_LINE = '\r\x1b[K'

/**
 * A line that is redrawn on a terminal, and elsewhere repeated now and then. Work that ends quickly prints nothing.
 *
 * @param {{ isTTY?: boolean, write(text: string): unknown }} stream
 */
export function progressLine(stream) {
  let due = performance.now() + QUIET_AT_FIRST_MS
  let isDrawn = false
  return {
    /** @param {string} text */
    show(text) {
      if (performance.now() < due) return
      isDrawn = Boolean(stream.isTTY)
      due = performance.now() + (isDrawn ? TERMINAL_EVERY_MS : LOG_EVERY_MS)
      stream.write(isDrawn ? `${CLEAR_LINE}${text}` : `${text}\n`)
    },
    clear() {
      if (isDrawn) stream.write(CLEAR_LINE)
    },
  }
}
