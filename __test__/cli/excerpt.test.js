import { excerpt } from '../../npm/cli/text/excerpt.js'

/** Underlines the part between « and ». */
function underline(text) {
  const span = { start: text.indexOf('«'), end: text.indexOf('»') - 1 }
  return excerpt(text.replace(/[«»]/g, ''), span)
}

test.each([
  ['ASCII', 'ab', 'ab', 2],
  ['a tab', '\t', '    ', 4],
  ['Chinese', '中文。', '中文。', 6],
  ['Korean and kana', '한カｶ', '한カｶ', 5],
  ['an emoji', '🎉', '🎉', 2],
  ['a joined emoji', '👩‍💻', '👩‍💻', 2],
  ['a flag', '🇳🇿', '🇳🇿', 2],
  ['a combining accent', 'e\u0301', 'e\u0301', 1],
  ['a terminal escape', '\x1b[2J', '<U+001B>[2J', 11],
  ['a carriage return', '\r', '<U+000D>', 8],
  ['a bidirectional override', '\u202e', '<U+202E>', 8],
  ['a joiner outside an emoji', 'a\u200db', 'a<U+200D>b', 10],
  ['a space that is not one', '\u00a0', '<U+00A0>', 8],
  ['a lone surrogate', '\ud800', '<U+D800>', 8],
])('%s takes its columns, before and inside the mark', (_, text, shown, columns) => {
  expect(underline(`${text} «${text}» z`)).toEqual([
    `1 | ${shown} ${shown} z`,
    `  | ${' '.repeat(columns)} ${'^'.repeat(columns)}`,
  ])
})

test('a span over several lines marks each, under its own number', () => {
  expect(underline(`${'\n'.repeat(8)}ls; «rm \\\n  -rf x»; ls\npwd`)).toEqual([
    ' 9 | ls; rm \\',
    '   |     ^^^^',
    '10 |   -rf x; ls',
    '   | ^^^^^^^',
  ])
})

test('a span that ends with its line does not spill onto the next', () => {
  expect(underline('«rm x\n»ls')).toEqual(['1 | rm x', '  | ^^^^'])
})

test('an empty span still gets a caret', () => {
  expect(underline('echo "«»')).toEqual(['1 | echo "', '  |       ^'])
})

test('a span of many lines is cut short', () => {
  const rows = underline(`«${'ls\n'.repeat(99)}ls»`)

  expect(rows).toHaveLength(9)
  expect(rows.at(-1)).toBe('    | … to line 100')
})

test('a long line is a window around the mark', () => {
  expect(underline(`${'中'.repeat(500_000)}«rm»${'b'.repeat(500_000)}`)).toEqual([
    `1 | …${'中'.repeat(15)}rm${'b'.repeat(30)}…`,
    `  | ${' '.repeat(31)}^^`,
  ])
})
