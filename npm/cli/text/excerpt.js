import { head, tail, width } from './columns.js'
import { visible } from './visible.js'

const MAX_LINES = 4
const MARKED_COLUMNS = 60
const CONTEXT_COLUMNS = 30

/** Far more code units than can fit on a line. Cutting to this first keeps a 1 MB line cheap to measure. */
const MAX_UNITS = 2000

/**
 * The start of a text, safe to print and no wider than `columns`.
 *
 * @param {string} text
 * @param {number} columns
 */
export const opening = (text, columns) => head(visible(text.slice(0, MAX_UNITS)), columns)

/**
 * @param {string} text
 * @param {number} columns
 */
const ending = (text, columns) => tail(visible(text.slice(-MAX_UNITS)), columns)

/**
 * The lines of a command that a span touches, numbered, each with the span's part underlined.
 *
 * @param {string} command
 * @param {{ start: number, end: number }} span
 * @returns {string[]}
 */
export function excerpt(command, { start, end }) {
  const linesBefore = command.slice(0, start).split('\n')
  const markedText = command.slice(start, end).replace(/\n$/, '')
  const marked = markedText.split('\n')
  const [after = ''] = command.slice(start + markedText.length).split('\n', 1)

  const firstNumber = linesBefore.length
  const gutter = String(firstNumber + marked.length - 1).length
  const rows = marked.slice(0, MAX_LINES).flatMap((part, index) => {
    const left = index === 0 ? ending(linesBefore.at(-1) ?? '', CONTEXT_COLUMNS) : ''
    const middle = opening(part, MARKED_COLUMNS)
    const right = index === marked.length - 1 ? opening(after, CONTEXT_COLUMNS) : ''
    return [
      `${String(firstNumber + index).padStart(gutter)} | ${left}${middle}${right}`,
      `${' '.repeat(gutter)} | ${' '.repeat(width(left))}${'^'.repeat(Math.max(width(middle), 1))}`,
    ]
  })
  if (marked.length > MAX_LINES) rows.push(`${' '.repeat(gutter)} | … to line ${firstNumber + marked.length - 1}`)
  return rows
}
