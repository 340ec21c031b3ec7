// Small pieces that several of the panel's tabs use.
import { Diff } from '../diff.jsx'
import { Literal } from '../literal.jsx'
import { useText } from '../text.js'

/** @import { ShownDiff } from '../../native/binding.js' */

/** A fence of backticks, and what it encloses. */
const CODE_SPAN = /(`+)(?!`)(.+?)(?<!`)\1(?!`)/

/**
 * A sentence of the engine's, whose only markup is code spans.
 * @param {{ text: string }} props
 */
export function Sentence({ text }) {
  return text.split(CODE_SPAN).map((piece, index) => {
    const literal = <Literal key={index} text={index % 3 === 2 ? piece.trim() : piece} multiline />
    return [literal, null, <code key={index}>{literal}</code>][index % 3]
  })
}

/** @param {{ message?: string }} props */
export function Failure({ message }) {
  const { t } = useText()
  return (
    message !== undefined && (
      <p className="warrant-failure" role="alert">
        <Literal text={t('panel.failed', { message })} />
      </p>
    )
  )
}

/** @param {{ path: string, diff?: ShownDiff, note: string }} props */
export function FileDiff({ path, diff = 'unavailable', note }) {
  const { t } = useText()
  if (typeof diff !== 'string') return <Diff path={path} change={diff} note={note} />
  return <Diff path={path} note={path.endsWith('/') ? note : `${note} · ${t(`noDiff.${diff}`)}`} />
}

/** @param {{ names: readonly string[], max?: number }} props */
export function Names({ names, max = 4 }) {
  const { t } = useText()
  return (
    <>
      <code>
        <Literal text={names.slice(0, max).join(', ')} />
      </code>
      {names.length > max && t('andMore', { count: names.length - max })}
    </>
  )
}

/** @param {{ isStruck?: boolean }} props */
export function Shield({ isStruck = false }) {
  return (
    <svg viewBox="0 0 16 16" width="16" height="16" fill="none" stroke="currentColor" strokeWidth="1.3" aria-hidden>
      <path d="M8 1.6 2.6 3.5v4.2c0 3.2 2.2 5.5 5.4 6.7 3.2-1.2 5.4-3.5 5.4-6.7V3.5Z" strokeLinejoin="round" />
      {isStruck ? <path d="M2 2l12 12" /> : <path d="m5 6 1.3 4L8 6.8 9.7 10 11 6" strokeLinejoin="round" strokeLinecap="round" />}
    </svg>
  )
}
