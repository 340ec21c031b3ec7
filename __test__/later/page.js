// The `window` that the card's script gets. It gives the card the page of DSH 0.1.2 and later: one pending interaction,
// which has no approval id and is answered by a method, and what waits kept apart from the list of sessions.
({
  __ModuleLoader__: {
    load({ id, factory }) {
      const approvals = new WeakMap()
      const approvalOf = (early) => {
        if (early?.kind !== 'approval') return early
        const { kind, key, sessionId } = early
        const { approvalId, toolName, callId, reason } = early.payload
        const answer = async (outcome) => void (await early.respond({ ok: true, value: { sessionId, approvalId, outcome } }))
        if (!approvals.has(early)) approvals.set(early, { kind, key, sessionId, toolName, callId, reason, answer })
        return approvals.get(early)
      }

      const slotsOf = (slots) => ({
        inject: (name, fill) => slots.inject(name, fill),
        register(entry, view) {
          const select = ({ interactions }) => entry.select({ pendingInteraction: approvalOf(interactions[0]) })
          return slots.register({ ...entry, select }, (props) => view({ ...props, useSession: (read) => read({}) }))
        },
      })

      const sessionsOf = ({ list }) => {
        const summaries = () => Object.values(list.getSnapshot().byId)
        const store = (getSnapshot) => ({ getSnapshot, subscribe: (listener) => list.subscribe(listener) })
        const listed = ({ id, displayTitle }) => [id, { id, displayTitle }]
        const pending = ({ id, pendingInteraction: kind }) => (kind ? [[id, { kind }]] : [])
        return {
          sessions: { list: store(() => ({ byId: Object.fromEntries(summaries().map(listed)) })) },
          uiSession: { pendingInteractions: store(() => new Map(summaries().flatMap(pending))) },
        }
      }

      const later = (ctx, services) => ({
        ...services,
        effect: (setUp) => ctx.effect(setUp),
        inject: (_, apply) => ctx.inject(['sessions'], (scope) => apply(later(scope, sessionsOf(scope.sessions)))),
      })

      window.__ModuleLoader__.load({
        id,
        factory(require) {
          const { inject, apply } = factory(require)
          const servicesOf = ({ slots, locale, connection }) => ({ slots: slotsOf(slots), locale, connection })
          return { inject, apply: (ctx) => apply(later(ctx, servicesOf(ctx))) }
        },
      })
    },
  },
})
