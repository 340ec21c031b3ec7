// A command is someone else's text: it must not move the cursor, reorder the line or hide part of itself.

/** Controls, format and unassigned characters, and whatever draws as nothing or passes for a plain space. */
const HIDDEN = /[[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]--[ ]]/gv

/** @type {RegExp | undefined} made when it is first needed, as that takes longer than most commands run */
let emojiOrHidden

const TAB = '    '

/**
 * The text as one line that is safe to print, with each hidden character spelled out, as in `<U+202E>`.
 *
 * @param {string} text
 */
export function visible(text) {
  if (text.search(HIDDEN) < 0) return text
  // Joiners and variation selectors are in order inside a real emoji.
  emojiOrHidden ??= new RegExp(`(\\p{RGI_Emoji})|${HIDDEN.source}`, 'gv')
  return text
    .replaceAll('\t', TAB)
    .replace(emojiOrHidden, (match, emoji) => emoji ?? `<U+${hex(match.codePointAt(0) ?? 0).toUpperCase()}>`)
}

/**
 * JSON that parses to the same value and is safe to print. `JSON.stringify` escapes only ASCII controls.
 *
 * @param {unknown} value
 */
export function visibleJson(value) {
  return JSON.stringify(value).replace(HIDDEN, (match) =>
    match.replace(/./gs, (unit) => `\\u${hex(unit.charCodeAt(0))}`),
  )
}

/** @param {number} code */
const hex = (code) => code.toString(16).padStart(4, '0')
