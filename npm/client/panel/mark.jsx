// The mark in the composer: whether the guard is at work, the task's state and a grant. It opens the panel.
import { useCallback, useEffect, useRef, useState } from 'react'
import { useText } from '../text.js'
import { useLoaded } from './loading.js'
import { Panel } from './panel.jsx'
import { Shield } from './parts.jsx'

/** @import { AskPanel } from '../../protocol.js' */

const POLL_MS = 2000

/** @param {{ ask: AskPanel }} props */
export function Mark({ ask }) {
  const { t, language } = useText()
  const load = useCallback(() => ask('overview', { language }), [ask, language])
  const { value: overview, failure, reload } = useLoaded(load, POLL_MS)
  const [isOpen, setOpen] = useState(false)
  const ref = useRef(/** @type {HTMLButtonElement | null} */ (null))

  // A card or a question hides the composer, and the panel with it. Left open, it would keep the page inert.
  useEffect(() => {
    const observer = new ResizeObserver(([entry]) => entry?.contentRect.width === 0 && setOpen(false))
    if (ref.current) observer.observe(ref.current)
    return () => observer.disconnect()
  }, [])

  const state = failure === undefined ? overview?.state : 'unknown'
  const task = overview?.task && t('mark.task', { state: t(`task.${overview.task.state}`) })
  const grant = overview?.hasGrant && t('mark.grant')
  const label = [t(`mark.${state ?? 'loading'}`), task, grant].filter(Boolean).join(' · ')
  return (
    <>
      <button
        ref={ref}
        type="button"
        className="warrant-mark"
        data-state={state}
        data-grant={grant ? '' : undefined}
        title={label}
        aria-label={label}
        aria-haspopup="dialog"
        onClick={() => setOpen(true)}
      >
        <Shield isStruck={state === 'off' || state === 'unknown'} />
        <span className="warrant-dot" />
        {task && <span className="warrant-mark-text">{task}</span>}
        {grant && <span className="warrant-mark-text warrant-tag">{grant}</span>}
      </button>
      {isOpen && <Panel ask={ask} overview={overview} failure={failure} onOutdated={reload} onClose={() => setOpen(false)} />}
    </>
  )
}
