// Someone else's text in Markdown, where it cannot become a link, a mention or markup.

/** @param {string} text on one line */
export function code(text) {
  const [ticks, padding] = [ticksAround(text), text.includes('`') ? ' ' : '']
  return `${ticks}${padding}${text}${padding}${ticks}`
}

/**
 * @param {string} language
 * @param {string[]} lines
 */
export function fenced(language, lines) {
  const fence = ticksAround(lines.join('\n')).padEnd(3, '`')
  return [`${fence}${language}`, ...lines, fence]
}

/**
 * More backticks than the text has in a row, so that it cannot close them.
 * @param {string} text
 */
function ticksAround(text) {
  return '`'.repeat(1 + (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0))
}
