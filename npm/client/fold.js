// Cuts a command into the pieces that the card draws. Folding takes out the middle of long stretches rather than the
// end of the command, so that padding cannot push the risky part out of sight.

/** @import { Span } from '../native/binding.js' */

/** @typedef {{ kind: 'plain' | 'risky' | 'folded', text: string }} Piece */

/** What is kept at each end of a stretch. */
const EDGE_CHARS = 120
const EDGE_LINES = 2
/** Less than this is not worth a click. */
const MIN_FOLD_CHARS = 80
const MIN_FOLD_LINES = 4

/**
 * @param {string} text
 * @param {Span[]} marks in order, and none overlapping
 * @returns {Piece[]} together they spell `text`
 */
export function piecesOf(text, marks) {
  /** @type {Piece[]} */
  const pieces = []
  let at = 0
  for (const { start, end } of marks) {
    pieces.push({ kind: 'plain', text: text.slice(at, start) }, { kind: 'risky', text: text.slice(start, end) })
    at = end
  }
  pieces.push({ kind: 'plain', text: text.slice(at) })
  return pieces.filter(piece => piece.text !== '')
}

/**
 * @param {Piece} piece
 * @returns {Piece[]} together they spell its text
 */
export function fold({ kind, text }) {
  // Neither end may be half of a surrogate pair.
  const start = text.slice(0, EDGE_CHARS).replace(/[\ud800-\udbff]$/, '')
  const head = start.split('\n').slice(0, EDGE_LINES).join('\n')
  const end = text.slice(head.length).slice(-EDGE_CHARS).replace(/^[\udc00-\udfff]/, '')
  const tail = end.split('\n').slice(-EDGE_LINES).join('\n')
  const middle = text.slice(head.length, text.length - tail.length)
  if (middle.length < MIN_FOLD_CHARS && middle.split('\n').length <= MIN_FOLD_LINES) return [{ kind, text }]
  return [
    { kind, text: head },
    { kind: 'folded', text: middle },
    { kind, text: tail },
  ]
}
