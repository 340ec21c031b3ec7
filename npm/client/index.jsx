// The browser half of the plugin. `npm run build` turns it into served.js.
import { useCallback, useMemo } from 'react'
import { callForAttention } from './attention.js'
import { Boundary } from './boundary.jsx'
import { ApprovalCard } from './card.jsx'
import cardCss from './card.css'
import { addToComposer, NAMESPACE, panelOf, replaceStockCard, requestOf, useRawArguments, watchCommands } from './host.js'
import { Mark } from './panel/mark.jsx'
import panelCss from './panel/panel.css'
import { CommandReply } from './panel/reply.jsx'
import { TEXT, Translation } from './text.js'

/** @import { Context, SlotProps } from './host.js' */

export const inject = ['slots', 'locale', 'connection']

/** @param {Context} ctx */
export function apply(ctx) {
  ctx.effect(() => ctx.locale.register(NAMESPACE, TEXT))
  ctx.effect(() => {
    const style = document.head.appendChild(document.createElement('style'))
    style.textContent = cardCss + panelCss
    return () => style.remove()
  })

  replaceStockCard(ctx, (/** @type {SlotProps} */ props) => {
    const { matched, t } = props
    const request = useMemo(() => requestOf(ctx, matched), [matched])
    const rawArguments = useRawArguments(props)
    return (
      <Translation.Provider value={{ t }}>
        <ApprovalCard key={matched.key} request={request} rawArguments={rawArguments} />
      </Translation.Provider>
    )
  })

  addToComposer(ctx, 'left', (/** @type {SlotProps} */ { sessionId, t }) => {
    const ask = useMemo(() => panelOf(ctx, sessionId), [sessionId])
    return (
      <Translation.Provider value={{ t }}>
        <Boundary key={sessionId} fallback={null}>
          <Mark ask={ask} />
        </Boundary>
      </Translation.Provider>
    )
  })

  addToComposer(ctx, 'dock', (/** @type {SlotProps} */ { sessionId, t, useSession }) => {
    const isNew = useSession?.(({ blank }) => blank)
    /** @type {Parameters<typeof CommandReply>[0]['watch']} */
    const watch = useCallback(listener => watchCommands(ctx, sessionId, listener), [sessionId])
    return (
      <Translation.Provider value={{ t }}>{isNew && <CommandReply key={sessionId} watch={watch} />}</Translation.Provider>
    )
  })

  ctx.inject(['sessions'], scope => scope.effect(() => callForAttention(scope, ctx.locale.bind(NAMESPACE))))
}
