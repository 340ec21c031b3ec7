import { useCallback, useEffect, useState } from 'react'

/**
 * What `load` gives, loaded again whenever it changes, on `reload`, and at an interval while the tab is in view.
 * The last value stays through a failure.
 * @template T
 * @param {() => Promise<T>} load
 * @param {number} [everyMs]
 */
export function useLoaded(load, everyMs) {
  const [state, setState] = useState(/** @type {{ value?: T, failure?: string }} */ ({}))
  const [attempt, setAttempt] = useState(0)
  useEffect(() => {
    let isCurrent = true
    /** @type {ReturnType<typeof setTimeout> | undefined} */
    let timer
    const later = () => everyMs && (timer = setTimeout(() => (document.hidden ? later() : run()), everyMs))
    async function run() {
      const next = await load().then(
        value => ({ value, failure: undefined }),
        error => ({ failure: messageOf(error) }),
      )
      if (!isCurrent) return
      setState(last => ({ ...last, ...next }))
      later()
    }
    run()
    return () => {
      isCurrent = false
      clearTimeout(timer)
    }
  }, [load, everyMs, attempt])
  return { ...state, reload: useCallback(() => setAttempt(count => count + 1), []) }
}

/** @param {unknown} error */
export const messageOf = error => (error instanceof Error ? error.message : String(error))
