// Tells a person who is looking elsewhere that a card waits. Neither the title nor a notification shows the call:
// both can be read from a locked or shared screen.
import { visible } from '../cli/text/visible.js'
import { watchWaitingSessions } from './host.js'

/** @import { Context } from './host.js' */
/** @import { Translate } from './text.js' */

/**
 * @param {Context} ctx
 * @param {Translate} t
 */
export function callForAttention(ctx, t) {
  const title = titlePrefix()
  /** @type {Map<string, Notification | undefined>} by session, while its card waits */
  const announced = new Map()

  /** @type {Parameters<typeof watchWaitingSessions>[1]} */
  const follow = waiting => {
    title.set(waiting.length > 0 ? t('title') : '')
    for (const [session, notification] of announced) {
      if (waiting.some(({ id }) => id === session)) continue
      notification?.close()
      announced.delete(session)
    }
    for (const session of waiting.filter(({ id }) => !announced.has(id))) {
      const isInView = session.isOpen && document.hasFocus()
      announced.set(session.id, isInView ? undefined : notify(t('waiting'), session))
    }
  }

  const unwatch = watchWaitingSessions(ctx, follow)
  return () => {
    unwatch()
    follow([])
  }
}

/** Whether the browser has notifications, and the person has yet to allow or block them. */
export function mayOfferNotifications() {
  return 'Notification' in window && Notification.permission === 'default'
}

/**
 * @param {string} heading
 * @param {{ id: string, title: string, open(): void }} session
 */
function notify(heading, { id, title, open }) {
  if (!('Notification' in window) || Notification.permission !== 'granted') return undefined
  try {
    // With the same tag, several open tabs show one notification between them.
    const notification = new Notification(heading, { body: visible(title), tag: `dsh-warrant:${id}` })
    notification.addEventListener('click', () => {
      window.focus()
      open()
    })
    return notification
  } catch {
    // Mobile browsers allow them only from a service worker. The tab's title still shows that a card waits.
    return undefined
  }
}

/** Keeps a prefix on the tab's title, which DSH rewrites whenever the session or its name changes. */
function titlePrefix() {
  let prefix = ''
  const restore = () => {
    if (!document.title.startsWith(prefix.trimEnd())) document.title = prefix + document.title
  }
  const observer = new MutationObserver(restore)
  return {
    /** @param {string} next */
    set(next) {
      if (next === prefix) return
      observer.disconnect()
      if (document.title.startsWith(prefix)) document.title = document.title.slice(prefix.length)
      prefix = next
      restore()
      if (prefix) observer.observe(document.head, { childList: true, characterData: true, subtree: true })
    },
  }
}
