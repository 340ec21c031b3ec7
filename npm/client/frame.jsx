// What every card has, explained or not: the bar at the top, the buttons, and keyboard focus.
import { useEffect, useId, useRef, useState } from 'react'
import { Literal } from './literal.jsx'
import { Countdown, NotifyMe } from './reminders.jsx'
import { useText } from './text.js'

/** @import { MouseEvent, ReactNode } from 'react' */
/** @import { GrantRefusal } from '../native/binding.js' */
/** @import { CardDetails } from '../protocol.js' */
/** @import { Request } from './host.js' */

/**
 * @param {object} props
 * @param {Request} props.request
 * @param {CardDetails | null} [props.details]
 * @param {boolean} [props.isLoading]
 * @param {() => void} [props.onOutdated] the host knows better than `details`
 * @param {ReactNode} props.children
 */
export function Frame({ request, details, isLoading = false, onOutdated, children }) {
  const { t, language } = useText()
  const id = useId()
  const ref = useFocusOnArrival()
  const { isSending, failure, answer, grant } = useAnswer(request, onOutdated)
  const card = details?.card
  const isDangerous = card?.risk === 'dangerous'

  return (
    <div className="warrant-seat">
      <section
        ref={ref}
        className="warrant-card"
        role="alertdialog"
        lang={language}
        tabIndex={-1}
        aria-labelledby={`${id}-title`}
        aria-describedby={`${id}-body`}
        aria-busy={isLoading}
        data-risk={card?.risk}
        onKeyDown={({ key, repeat, nativeEvent }) => {
          if (key === 'Escape' && !repeat && !nativeEvent.isComposing) answer('rejected')
        }}
      >
        <header className="warrant-strip">
          <h2 id={`${id}-title`}>
            {isDangerous && <strong>{t('dangerous')} · </strong>}
            {t('waiting')}
          </h2>
          <code>
            <Literal text={request.tool} />
          </code>
          {/* Said here too, since a long call can push the body's line out of sight. */}
          {card?.escalation === 'danger-full-access' && <span className="warrant-tag">{t('unconfined')}</span>}
          <span className="warrant-spacer" />
          {typeof details?.remainingMs === 'number' && <Countdown remainingMs={details.remainingMs} />}
          <NotifyMe />
        </header>
        <div id={`${id}-body`} className="warrant-body" role="group" aria-label={t('details')} tabIndex={0}>
          <div aria-live="polite">{children}</div>
        </div>
        {failure && (
          <p className="warrant-failure" role="alert">
            {t(`failed.${failure}`)}
          </p>
        )}
        {/* From the left, so that the first two buttons are in the same place with or without the third. */}
        <footer className="warrant-actions">
          <Action isPrimary={isDangerous} isOff={isSending} shortcut="Escape" onPress={() => answer('rejected')}>
            {t('reject')}
          </Action>
          <Action isPrimary={card && !isDangerous} isOff={isSending || isLoading} onPress={() => answer('allowed-once')}>
            {t('allowOnce')}
          </Action>
          {details && card?.offersGrant && (
            <>
              <Action isOff={isSending} describedBy={`${id}-hint`} onPress={() => grant(details.id)}>
                {t('allowTask')}
              </Action>
              <p id={`${id}-hint`}>{t('allowTaskHint')}</p>
            </>
          )}
        </footer>
      </section>
    </div>
  )
}

/**
 * @param {object} props
 * @param {boolean | null} [props.isPrimary]
 * @param {boolean} props.isOff unlike `disabled`, this keeps the keyboard's focus for a retry
 * @param {string} [props.shortcut]
 * @param {string} [props.describedBy]
 * @param {() => void} props.onPress
 * @param {ReactNode} props.children
 */
function Action({ isPrimary, isOff, shortcut, describedBy, onPress, children }) {
  // The second half of a double click would land on the next card, unread.
  const press = (/** @type {MouseEvent} */ { detail: clicks }) => !isOff && clicks <= 1 && onPress()
  return (
    <button
      type="button"
      data-primary={isPrimary || undefined}
      aria-disabled={isOff}
      aria-keyshortcuts={shortcut}
      aria-describedby={describedBy}
      onClick={press}
    >
      {children}
    </button>
  )
}

/** @typedef {GrantRefusal | 'answer' | 'unreachable'} Failure */

/**
 * A card is taken down by DSH when its request is settled, so success needs no state here.
 * @param {Request} request
 * @param {() => void} [onOutdated]
 */
function useAnswer(request, onOutdated) {
  const [state, setState] = useState({ isSending: false, failure: /** @type {Failure | undefined} */ (undefined) })

  /**
   * @param {() => Promise<Failure | void>} attempt
   * @param {Failure} ifItThrows
   */
  async function send(attempt, ifItThrows) {
    if (state.isSending) return
    setState({ isSending: true, failure: undefined })
    const failure = await attempt().catch(() => ifItThrows)
    if (failure) setState({ isSending: false, failure })
  }

  return {
    ...state,
    answer: (/** @type {'allowed-once' | 'rejected'} */ outcome) => send(() => request.answer(outcome), 'answer'),
    grant: (/** @type {string} */ id) =>
      send(async () => {
        const reply = await request.grant(id)
        if (reply.granted === true) return undefined
        onOutdated?.()
        return reply.refusal ?? 'unreachable'
      }, 'unreachable'),
  }
}

/** The card takes the focus, not a button, so that a key meant for the composer answers nothing. */
function useFocusOnArrival() {
  const ref = useRef(/** @type {HTMLElement | null} */ (null))
  useEffect(() => {
    const active = document.activeElement
    const isBusyElsewhere =
      active?.closest('input, textarea, [contenteditable], [role=dialog], [role=menu]')?.getClientRects().length
    if (!isBusyElsewhere) ref.current?.focus({ preventScroll: true })
  }, [])
  return ref
}
