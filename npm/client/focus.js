// Keeps the keyboard's focus from falling to the page, where Escape and Tab no longer act on the card or the panel.
import { useEffect, useRef } from 'react'
import { focusComposer } from './host.js'

/** @import { RefObject } from 'react' */

/** The card takes the focus, not a button, so that a key meant for the composer answers nothing. It gives it back. */
export function useCardFocus() {
  const ref = useRef(/** @type {HTMLElement | null} */ (null))
  useKeptFocus(ref)
  useEffect(() => {
    const active = document.activeElement
    const isBusyElsewhere =
      active?.closest('input, textarea, [contenteditable], [role=dialog], [role=menu]')?.getClientRects().length
    if (!isBusyElsewhere) ref.current?.focus({ preventScroll: true })
    // By then the next card, if there is one, has taken it.
    return () => void setTimeout(() => isDropped() && focusComposer())
  }, [])
  return ref
}

/**
 * When the focused control within the element goes, as "Show more" does, the element itself takes the focus.
 * @param {RefObject<HTMLElement | null>} ref
 */
export function useKeptFocus(ref) {
  useEffect(() => {
    const element = ref.current
    if (!element) return undefined
    /** @type {Element | null} */
    let focused = null
    const note = () => (focused = document.activeElement)
    const observer = new MutationObserver(() => {
      if (focused?.isConnected === false && isDropped()) element.focus({ preventScroll: true })
    })
    element.addEventListener('focusin', note)
    observer.observe(element, { childList: true, subtree: true })
    return () => {
      element.removeEventListener('focusin', note)
      observer.disconnect()
    }
  }, [ref])
}

const isDropped = () => document.activeElement === document.body
