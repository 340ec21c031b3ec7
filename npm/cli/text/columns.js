// Text measured as a terminal lays it out.

/** Each of these characters takes one column. To find that out by segmenting is slow. */
const NARROW = /^[ -~…⏎→×]*$/

/** Emoji, and the blocks of Unicode whose East Asian Width is Wide or Fullwidth. */
const WIDE = String.raw`^[\p{RGI_Emoji}\u1100-\u115f\u2e80-\u303e\u3041-\ua4cf\ua960-\ua97f\uac00-\ud7a3\uf900-\ufaff\ufe10-\ufe19\ufe30-\ufe6f\uff01-\uff60\uffe0-\uffe6\u{20000}-\u{3fffd}]`

/** @type {{ segmenter: Intl.Segmenter, wide: RegExp } | undefined} slow to make, and seldom needed */
let made
const unicode = () => (made ??= { segmenter: new Intl.Segmenter(), wide: new RegExp(WIDE, 'v') })

/** @param {string} text */
const graphemes = (text) => (NARROW.test(text) ? [...text] : Array.from(unicode().segmenter.segment(text), ({ segment }) => segment))

/** @param {string} grapheme */
const widthOf = (grapheme) => (!NARROW.test(grapheme) && unicode().wide.test(grapheme) ? 2 : 1)

/** @param {string} text with no control characters */
export const width = (text) => graphemes(text).reduce((sum, grapheme) => sum + widthOf(grapheme), 0)

/**
 * The start of the text, with `…` in place of what does not fit.
 *
 * @param {string} text
 * @param {number} columns
 */
export function head(text, columns) {
  const kept = fitting(graphemes(text), columns).join('')
  return kept === text ? text : `${kept}…`
}

/**
 * The end of the text, with `…` in place of what does not fit.
 *
 * @param {string} text
 * @param {number} columns
 */
export function tail(text, columns) {
  const kept = fitting(graphemes(text).reverse(), columns).reverse().join('')
  return kept === text ? text : `…${kept}`
}

/**
 * @param {string[]} all
 * @param {number} columns
 */
function fitting(all, columns) {
  let used = 0
  return all.filter((grapheme) => (used += widthOf(grapheme)) <= columns)
}
