import { useState } from 'react'
import { Literal } from './literal.jsx'
import { useText } from './text.js'

/** @import { ReactNode } from 'react' */
/** @import { Diff as Change, DiffLine } from '../native/binding.js' */

/** Each kind has its own share, so that what is removed cannot push what is added out of sight. */
const FOLDED_LINES = { removed: 3, added: 5, kept: 4, gap: 2 }
/** Less than this is not worth a click. */
const MIN_FOLD_LINES = 9

/** @type {DiffLine} */
const GAP = { kind: 'gap', text: '', cut: 0, ending: 'none' }

/**
 * A file's path, and what changes there.
 * @param {{ path: string, change?: Change, note?: ReactNode }} props `note` stands in place of the change's basis
 */
export function Diff({ path, change, note }) {
  const { t } = useText()
  const [isOpen, setOpen] = useState(false)
  const lines = change?.lines ?? []
  const folded = fold(lines)
  const isFoldable = lines.some(line => !folded.includes(line))
  const twinOf = twinFinder(lines)

  return (
    <div className="warrant-code">
      <p className="warrant-caption">
        <code>
          <Literal text={path} />
        </code>
        <span>
          {note ?? (change && t(`basis.${change.basis}`))}
          {change && ` · +${change.added}${change.removed > 0 ? ` −${change.removed}` : ''}`}
        </span>
      </p>
      {change && lines.length === 0 && change.basis === 'file' && <p className="warrant-caption">{t('noChange')}</p>}
      {lines.length > 0 && (
        <pre className="warrant-diff">
          {(isOpen ? lines : folded).map((line, index) => (
            <Line key={index} line={line} twin={twinOf(line)} />
          ))}
        </pre>
      )}
      {isFoldable && (
        <button type="button" className="warrant-link" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          {isOpen ? t('fold') : t('showLines', { count: lines.length })}
        </button>
      )}
      {change && change.omittedLines > 0 && (
        <p className="warrant-caption">{t('omittedLines', { count: change.omittedLines })}</p>
      )}
    </div>
  )
}

/** @param {DiffLine[]} lines */
function fold(lines) {
  if (lines.length < MIN_FOLD_LINES) return lines
  const left = { ...FOLDED_LINES }
  const shown = lines.map(line => (left[line.kind]-- > 0 ? line : GAP))
  return shown.filter((line, index) => line.kind !== 'gap' || shown[index - 1]?.kind !== 'gap')
}

/**
 * A line's twin is on the other side of the diff, and differs from it only in white space.
 * @param {DiffLine[]} lines
 */
function twinFinder(lines) {
  const bare = (/** @type {DiffLine} */ { text }) => text.replace(/[ \t]/g, '')
  const side = (/** @type {string} */ kind) => new Map(lines.filter(it => it.kind === kind).map(it => [bare(it), it]))
  const others = { added: side('removed'), removed: side('added'), kept: undefined, gap: undefined }
  return (/** @type {DiffLine} */ line) => others[line.kind]?.get(bare(line))
}

const ELEMENTS = /** @type {const} */ ({ added: 'ins', removed: 'del', kept: 'span', gap: 'span' })
const SIGNS = { added: '+', removed: '−', kept: ' ', gap: '⋯' }

/** @param {{ line: DiffLine, twin?: DiffLine }} props */
function Line({ line: { kind, text, cut, ending }, twin }) {
  const { t } = useText()
  const Element = ELEMENTS[kind]
  const showsSpace = twin && twin.text !== text
  return (
    <Element data-sign={SIGNS[kind]}>
      <Literal text={showsSpace ? text.replaceAll(' ', '·').replaceAll('\t', '→   ') : text} />
      {cut > 0 && <span className="warrant-cut">{t('cutLine', { count: cut })}</span>}
      {twin && twin.ending !== ending && <span className="warrant-cut">{t(`ending.${ending}`)}</span>}
    </Element>
  )
}
