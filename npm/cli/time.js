// Times as people type and read them. One that names no zone is local.
import { UsageError } from './usage.js'

export const TIME_HELP = `A <time> is a date (2026-12-01), a date and time (2026-12-01T14:30, with Z or +08:00 if it is not local),
today, yesterday, or how long ago: 90s, 30m, 12h, 7d, 2w.`

/** @type {Record<string, number>} */
const SECONDS = { s: 1, m: 60, h: 3600, d: 86_400, w: 604_800 }
const DAYS_AGO = ['today', 'yesterday']
const AGO = /^(\d+(?:\.\d+)?) ?([smhdw])$/
const DATE = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:?\d\d)?)?$/

/**
 * @param {string} option
 * @param {string} text
 * @returns {{ start: number, end: number }} milliseconds since the Unix epoch, which differ only for a whole day
 */
export function parseTime(option, text) {
  const span = spanOf(text.trim())
  if (span && !Number.isNaN(span.start)) return span
  throw new UsageError(`${option}: '${text}' is not a time such as 2026-12-01, 2026-12-01T14:30, yesterday or 12h`)
}

/** @param {string} text */
function spanOf(text) {
  const daysAgo = DAYS_AGO.indexOf(text.toLowerCase())
  if (daysAgo >= 0) return dayOf(new Date(), daysAgo)

  const [, amount, unit] = AGO.exec(text) ?? []
  if (unit) return instant(new Date(Date.now() - Number(amount) * (SECONDS[unit] ?? NaN) * 1000))

  const [, date, time, zone = ''] = DATE.exec(text) ?? []
  // `Date` would read 30 February as a day in March.
  if (!date || !new Date(date).toJSON()?.startsWith(date)) return undefined
  return time ? instant(new Date(`${date}T${time}${zone}`)) : dayOf(new Date(`${date}T12:00`))
}

/** @param {Date} date */
const instant = (date) => ({ start: date.getTime(), end: date.getTime() })

/** @param {Date} date */
function dayOf(date, daysAgo = 0) {
  const midnight = (/** @type {number} */ later) =>
    new Date(date.getFullYear(), date.getMonth(), date.getDate() - daysAgo + later).getTime()
  return { start: midnight(0), end: midnight(1) }
}

/**
 * As in `2026-12-01 14:30:05`.
 * @param {number} time milliseconds since the Unix epoch
 */
export function localTime(time) {
  const shifted = new Date(time - new Date(time).getTimezoneOffset() * 60_000)
  return shifted.toJSON()?.slice(0, 19).replace('T', ' ') ?? String(time)
}
