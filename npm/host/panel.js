// What the page's panel asks of the engine, and the two slash commands that give the same as text.
import { PANEL_ENDPOINT } from '../protocol.js'
import { modelOf } from './classifier.js'
import { serve } from './endpoints.js'
import { messageOf, registerCommand } from './process.js'
import { hasPage, missingSeams } from './seams.js'
import { onSessionEnd, presetLabels, presetNames, sessionFacts } from './sessions.js'

/** @import { Context, Gates } from './types.js' */
/** @import { PageLanguage } from '../native/index.js' */

/**
 * @param {Context} ctx
 * @param {Gates} gates
 */
export function servePanel(ctx, gates) {
  const { engine } = gates
  /** @type {Map<string, PageLanguage>} by session: that of the page which last showed it. DSH tells no command. */
  const languages = new Map()
  onSessionEnd(ctx, id => languages.delete(id))

  /** @param {Record<string, unknown>} request as the browser sent it */
  function answer({ sessionId, topic, language, after, change, digest }) {
    const session = typeof sessionId === 'string' ? ctx.get('sessions')?.get(sessionId) : undefined
    if (!session) throw new Error('DSH has not loaded this session')
    const facts = sessionFacts(ctx, session)
    switch (topic) {
      case 'overview':
        languages.set(session.id, language === 'zh' ? 'zh' : 'en')
        return engine.overview(facts, hostFacts(ctx, gates))
      case 'decisions':
        return engine.decisions(session.id, Number(after))
      case 'changes':
        return engine.work(facts).changes()
      case 'preview':
        return engine.work(facts).preview(Number(change))
      case 'undo':
        return engine.work(facts).undo(Number(change), String(digest))
      case 'review':
        return engine.work(facts).review()
      case 'endGrant':
        engine.endGrant(session.id)
        return null
      default:
        throw new Error('not a request of the panel')
    }
  }

  serve(ctx, PANEL_ENDPOINT, async request => {
    try {
      return { reply: await answer(request) }
    } catch (error) {
      return { failure: messageOf(error) }
    }
  })
  registerCommand(ctx, {
    name: 'auto-report',
    description: 'List what was allowed, asked, denied and changed in this session',
    run: (id, session) =>
      engine.report(sessionFacts(ctx, session)).text(languages.get(id) ?? 'en', -60 * new Date().getTimezoneOffset()),
  })
  registerCommand(ctx, {
    name: 'warrant',
    description: 'Show which features of dsh-warrant are at work in this session, and how to mend the others',
    run: (id, session) => engine.status(sessionFacts(ctx, session), hostFacts(ctx, gates), languages.get(id) ?? 'en'),
  })
}

/**
 * @param {Context} ctx
 * @param {Gates} gates
 */
function hostFacts(ctx, { modelChoice }) {
  const selection = modelOf(ctx, modelChoice)
  const model = selection && `${selection.provider}/${selection.model}`
  return { missing: missingSeams(ctx), presets: presetNames(ctx), labels: presetLabels(ctx), model, hasPage: hasPage(ctx) }
}
