// What every card has, explained or not: the bar at the top, the buttons, and keyboard focus.
import { useId, useState } from 'react'
import { useCardFocus } from './focus.js'
import { Literal } from './literal.jsx'
import { Countdown, NotifyMe } from './reminders.jsx'
import { useText } from './text.js'

/** @import { MouseEvent, ReactNode } from 'react' */
/** @import { Amendment, GrantRefusal } from '../native/binding.js' */
/** @import { CardDetails } from '../protocol.js' */
/** @import { Request } from './host.js' */

const MAX_MESSAGE_CHARS = 1000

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
  const ref = useCardFocus()
  const { isSending, failure, answer, grant } = useAnswer(request, details?.id, onOutdated)
  const [message, setMessage] = useState('')
  const [remember, setRemember] = useState(false)
  const card = details?.card
  const isDangerous = card?.risk === 'dangerous'
  // Without its details a dangerous call looks like any other, so each must look as if it were one.
  const isUnread = !card && !isLoading
  const reject = () => answer('rejected', message.trim() ? { message: message.trim() } : undefined)
  const allow = () => answer('allowed-once', remember && card?.offersMemory ? { remember } : undefined)

  return (
    <div className="warrant-seat">
      <section
        ref={ref}
        className="warrant-card warrant-surface"
        role="alertdialog"
        lang={language}
        tabIndex={-1}
        aria-labelledby={`${id}-title`}
        aria-describedby={`${id}-body`}
        aria-busy={isLoading}
        data-risk={card?.risk}
        data-alarm={isDangerous || isUnread || undefined}
        onKeyDown={({ key, repeat, nativeEvent }) => {
          if (key === 'Escape' && !repeat && !nativeEvent.isComposing) reject()
        }}
      >
        <header className="warrant-strip">
          <h2 id={`${id}-title`}>
            {(isDangerous || isUnread) && <strong>{t(isDangerous ? 'dangerous' : 'mayBeDangerous')} · </strong>}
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
        {details && (
          <div className="warrant-options">
            <input
              className="warrant-input"
              maxLength={MAX_MESSAGE_CHARS}
              placeholder={t('message')}
              aria-label={t('message')}
              value={message}
              onChange={event => setMessage(event.target.value)}
              onKeyDown={({ key, repeat, nativeEvent }) => {
                if (key === 'Enter' && message.trim() && !repeat && !nativeEvent.isComposing) reject()
              }}
            />
            {card?.offersMemory && (
              <label>
                <input type="checkbox" checked={remember} onChange={event => setRemember(event.target.checked)} />
                {t('remember')}
              </label>
            )}
          </div>
        )}
        {/* From the left, so that the first two buttons are in the same place with or without the third. */}
        <footer className="warrant-actions">
          <Action isPrimary={isDangerous || isUnread} isOff={isSending} shortcut="Escape" onPress={reject}>
            {t('reject')}
          </Action>
          <Action isPrimary={card && !isDangerous} isOff={isSending || isLoading} onPress={allow}>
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
      className="warrant-button"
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

/** @typedef {GrantRefusal | 'answer' | 'amend' | 'unreachable'} Failure */

/**
 * A card is taken down by DSH when its request is settled, so success needs no state here.
 * @param {Request} request
 * @param {string} [id] of the request, once its details have come
 * @param {() => void} [onOutdated]
 */
function useAnswer(request, id, onOutdated) {
  const [state, setState] = useState({ isSending: false, failure: /** @type {Failure | undefined} */ (undefined) })

  // After a failure the person may change their mind, and what the host was told must not outlast that.
  const [wasAmended, setAmended] = useState(false)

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
    answer: (/** @type {'allowed-once' | 'rejected'} */ outcome, /** @type {Amendment | undefined} */ amendment) =>
      send(async () => {
        if (id && (amendment || wasAmended)) {
          const isTaken = await request.amend(id, amendment ?? {}).catch(() => false)
          if (isTaken) setAmended(true)
          else if (amendment) return 'amend'
        }
        return request.answer(outcome)
      }, 'answer'),
    grant: (/** @type {string} */ id) =>
      send(async () => {
        const reply = await request.grant(id)
        if (reply.granted === true) return undefined
        onOutdated?.()
        return reply.refusal ?? 'unreachable'
      }, 'unreachable'),
  }
}
