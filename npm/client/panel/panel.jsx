// The panel's frame: a modal sheet with three tabs, and the button that ends a grant.
import { useEffect, useId, useRef, useState } from 'react'
import { Boundary } from '../boundary.jsx'
import { useKeptFocus } from '../focus.js'
import { useText } from '../text.js'
import { messageOf } from './loading.js'
import { Failure } from './parts.jsx'
import { Features } from './status.jsx'
import { Task } from './task.jsx'
import { Timeline } from './timeline.jsx'

/** @import { KeyboardEvent, SyntheticEvent } from 'react' */
/** @import { Overview } from '../../native/binding.js' */
/** @import { AskPanel } from '../../protocol.js' */

const TABS = /** @type {const} */ (['timeline', 'task', 'status'])

/** @typedef {typeof TABS[number]} Tab */

/** The panel lies within the composer, which must not take its keys or its focus. */
const keep = (/** @type {SyntheticEvent} */ event) => event.stopPropagation()

/** @param {{ ask: AskPanel, overview?: Overview, failure?: string, onOutdated(): void, onClose(): void }} props */
export function Panel({ ask, overview, failure, onOutdated, onClose }) {
  const { t, language } = useText()
  const id = useId()
  const ref = useRef(/** @type {HTMLDialogElement | null} */ (null))
  const [tab, setTab] = useState(/** @type {Tab} */ (overview && overview.state !== 'working' ? 'status' : 'timeline'))
  useKeptFocus(ref)
  useEffect(() => {
    ref.current?.showModal()
    ref.current?.focus()
  }, [])

  return (
    <dialog
      ref={ref}
      className="warrant-panel warrant-surface"
      lang={language}
      tabIndex={-1}
      aria-labelledby={`${id}-title`}
      onClose={onClose}
      onKeyDown={keep}
      onMouseDown={keep}
      onPointerDown={keep}
      onClick={event => {
        keep(event)
        const isOnBackdrop = event.target === ref.current
        if (isOnBackdrop) ref.current?.close()
      }}
    >
      <header>
        <h2 id={`${id}-title`}>dsh-warrant</h2>
        <button type="button" className="warrant-close" aria-label={t('close')} onClick={() => ref.current?.close()} />
        <Tabs id={id} current={tab} onSelect={setTab} />
      </header>
      {overview?.hasGrant && <Grant ask={ask} onEnded={onOutdated} />}
      <div id={`${id}-body`} className="warrant-pane" role="tabpanel" aria-labelledby={`${id}-${tab}`} tabIndex={0}>
        <Failure message={failure} />
        <Boundary key={tab} fallback={<Failure message={t('panel.threw')} />}>
          {overview && tab === 'timeline' && <Timeline ask={ask} />}
          {overview && tab === 'task' && <Task ask={ask} overview={overview} />}
          {overview && tab === 'status' && <Features features={overview.features} />}
        </Boundary>
      </div>
    </dialog>
  )
}

/** @param {{ id: string, current: Tab, onSelect(tab: Tab): void }} props */
function Tabs({ id, current, onSelect }) {
  const { t } = useText()
  const move = (/** @type {KeyboardEvent} */ { key }) => {
    const step = { ArrowRight: 1, ArrowLeft: -1 }[key]
    const next = step && TABS.at((TABS.indexOf(current) + step) % TABS.length)
    if (!next) return
    onSelect(next)
    document.getElementById(`${id}-${next}`)?.focus()
  }
  return (
    <div role="tablist" onKeyDown={move}>
      {TABS.map(tab => (
        <button
          key={tab}
          id={`${id}-${tab}`}
          type="button"
          role="tab"
          tabIndex={tab === current ? 0 : -1}
          aria-selected={tab === current}
          aria-controls={`${id}-body`}
          onClick={() => onSelect(tab)}
        >
          {t(`tab.${tab}`)}
        </button>
      ))}
    </div>
  )
}

/** @param {{ ask: AskPanel, onEnded(): void }} props */
function Grant({ ask, onEnded }) {
  const { t } = useText()
  const [failure, setFailure] = useState(/** @type {string | undefined} */ (undefined))
  const end = () => ask('endGrant', {}).then(onEnded, error => setFailure(messageOf(error)))
  return (
    <div className="warrant-grant">
      <p>{t('grant.active')}</p>
      <button type="button" className="warrant-button" onClick={end}>
        {t('grant.end')}
      </button>
      <Failure message={failure} />
    </div>
  )
}
