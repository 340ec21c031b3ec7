import { useEffect, useRef, useState } from 'react'
import { fold, piecesOf } from './fold.js'
import { Literal } from './literal.jsx'
import { useText } from './text.js'

/** @import { Span } from '../native/binding.js' */

/**
 * A command, with its risky parts marked. No part of a danger is folded away.
 * @param {{ text: string, marks: Span[], directory?: string, isDangerous?: boolean }} props
 */
export function Command({ text, marks, directory, isDangerous = false }) {
  const { t } = useText()
  const [isOpen, setOpen] = useState(false)
  const whole = piecesOf(text, marks)
  const folded = whole.flatMap(piece => (isDangerous && piece.kind === 'risky' ? [piece] : fold(piece)))
  const ref = useRef(/** @type {HTMLDivElement | null} */ (null))
  // On a small screen the lines above it could fill the card.
  useEffect(() => {
    if (isDangerous) ref.current?.querySelector('mark')?.scrollIntoView({ block: 'nearest' })
  }, [isDangerous])

  return (
    <div ref={ref} className="warrant-code">
      {directory && (
        <p className="warrant-caption">
          <Literal text={t('directory', { directory })} />
        </p>
      )}
      <pre>
        {(isOpen ? whole : folded).map(({ kind, text }, index) =>
          kind === 'folded' ? (
            <span key={index} className="warrant-cut" data-lines={text.includes('\n') || undefined}>
              {t('folded', { count: text.length })}
            </span>
          ) : kind === 'risky' ? (
            <mark key={index} data-label={t('riskyPart')}>
              <Literal text={text} multiline />
            </mark>
          ) : (
            <Literal key={index} text={text} multiline />
          ),
        )}
      </pre>
      {folded.length > whole.length && (
        <button type="button" className="warrant-link" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          {t(isOpen ? 'fold' : 'showAll')}
        </button>
      )}
    </div>
  )
}
