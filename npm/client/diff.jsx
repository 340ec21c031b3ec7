import { useState } from 'react'
import { Literal } from './literal.jsx'
import { useText } from './text.js'

/** @import { Diff as Change, DiffLine } from '../native/binding.js' */

const FOLDED_LINES = 8

/**
 * A file tool's path, and what it would change there.
 * @param {{ path: string, change?: Change }} props
 */
export function Diff({ path, change }) {
  const { t } = useText()
  const [isOpen, setOpen] = useState(false)
  const lines = change?.lines ?? []

  return (
    <div className="warrant-code">
      <p className="warrant-caption">
        <code>
          <Literal text={path} />
        </code>
        {change && (
          <span>
            {t(`basis.${change.basis}`)} · +{change.added} {change.removed > 0 && `−${change.removed}`}
          </span>
        )}
      </p>
      {change && lines.length === 0 && change.basis === 'file' && <p className="warrant-caption">{t('noChange')}</p>}
      {lines.length > 0 && (
        <pre className="warrant-diff">
          {(isOpen ? lines : lines.slice(0, FOLDED_LINES)).map((line, index) => (
            <Line key={index} line={line} />
          ))}
        </pre>
      )}
      {lines.length > FOLDED_LINES && (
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

const ELEMENTS = /** @type {const} */ ({ added: 'ins', removed: 'del', kept: 'span', gap: 'span' })
const SIGNS = { added: '+', removed: '−', kept: ' ', gap: '⋯' }

/** @param {{ line: DiffLine }} props */
function Line({ line: { kind, text, cut } }) {
  const { t } = useText()
  const Element = ELEMENTS[kind]
  return (
    <Element data-sign={SIGNS[kind]}>
      <Literal text={text} />
      {cut > 0 && <span className="warrant-cut">{t('cutLine', { count: cut })}</span>}
    </Element>
  )
}
