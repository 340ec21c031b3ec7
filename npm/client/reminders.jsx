// The countdown and the "Notify me" button, at the end of the card's top bar.
import { useEffect, useState } from 'react'
import { mayOfferNotifications } from './attention.js'
import { useText } from './text.js'

/**
 * The time left under `askTimeoutMs`. The timer that refuses the request runs in DSH's process.
 * @param {{ remainingMs: number }} props
 */
export function Countdown({ remainingMs }) {
  const { t } = useText()
  const [leftMs, setLeftMs] = useState(remainingMs)
  useEffect(() => {
    const deadline = Date.now() + remainingMs
    const timer = setInterval(() => setLeftMs(Math.max(0, deadline - Date.now())), 500)
    return () => clearInterval(timer)
  }, [remainingMs])

  const seconds = Math.ceil(leftMs / 1000)
  const time = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}`
  return <span role="timer">{t('refusedIn', { time })}</span>
}

/** Browsers ask for this permission only after a click. */
export function NotifyMe() {
  const { t } = useText()
  const [isOffered, setOffered] = useState(mayOfferNotifications)
  const ask = () => Notification.requestPermission().finally(() => setOffered(mayOfferNotifications()))
  return (
    isOffered && (
      <button type="button" className="warrant-link" title={t('notifyMeHint')} onClick={ask}>
        {t('notifyMe')}
      </button>
    )
  )
}
