import { visible } from '../cli/text/visible.js'

const SPELLED_OUT = /(<U\+[0-9A-F]{4,6}>)/
/** Past this many, hidden characters are still spelled out, but get no element of their own. */
const MAX_PIECES = 2000

/**
 * Someone else's text. React keeps markup inert; this spells out what would hide or reorder part of it.
 * @param {{ text: string, multiline?: boolean }} props
 */
export function Literal({ text, multiline = false }) {
  const shown = multiline ? text.split('\n').map(visible).join('\n') : visible(text)
  const pieces = shown.split(SPELLED_OUT)
  if (pieces.length > MAX_PIECES) return shown
  return pieces.map((piece, index) =>
    index % 2 === 0 ? (
      piece
    ) : (
      <span key={index} className="warrant-hidden">
        {piece}
      </span>
    ),
  )
}
