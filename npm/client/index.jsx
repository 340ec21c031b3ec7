// The browser half of the plugin. `npm run build` turns it into served.js.
import { useMemo } from 'react'
import { callForAttention } from './attention.js'
import { ApprovalCard } from './card.jsx'
import css from './card.css'
import { NAMESPACE, replaceStockCard, requestOf, useRawArguments } from './host.js'
import { TEXT, Translation } from './text.js'

/** @import { Context, SlotProps } from './host.js' */

export const inject = ['slots', 'locale', 'connection']

/** @param {Context} ctx */
export function apply(ctx) {
  ctx.effect(() => ctx.locale.register(NAMESPACE, TEXT))
  ctx.effect(() => {
    const style = document.head.appendChild(document.createElement('style'))
    style.textContent = css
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

  ctx.inject(['sessions'], scope => scope.effect(() => callForAttention(scope, ctx.locale.bind(NAMESPACE))))
}
