// Adds the engine's notes to the result that the model reads.
import { contained } from './process.js'

/** @import { Block, Context, Execution, Notes, PostDecision } from './types.js' */

/** DSH's page reads a command's status from the last line of its result. */
const STATUS_LINE = /\n\[(?:exit code|killed by signal): \w+\]$/

/**
 * @param {Context} ctx
 * @returns {Notes}
 */
export function deliverNotes(ctx) {
  /** @type {Map<string, string[]>} what each session's model has yet to hear */
  const waiting = new Map()
  const keyOf = (/** @type {Execution} */ { agent }) => agent?.session.id ?? ''

  ctx.on(
    'tools/post-execute',
    async (execution, result, next) => {
      const theirs = await next()
      const noted = contained(ctx, 'a note was not delivered', () => {
        // In Code Mode the model reads only the result of the program that made the call.
        const due = waiting.size > 0 && execution.parent === undefined && waiting.get(keyOf(execution))
        // A decision cannot set both the value and the content, so the note waits for the next result.
        if (!due || 'value' in theirs) return theirs
        waiting.delete(keyOf(execution))
        /** @type {keyof PostDecision} */
        const key = theirs.kind === 'block' ? 'feedback' : 'content'
        return { ...theirs, [key]: withNote(theirs[key] ?? result.content, due.join('\n')) }
      })
      return noted ?? theirs
    },
    { prepend: true },
  )

  return {
    add(execution, note) {
      if (note) waiting.set(keyOf(execution), [...new Set([...(waiting.get(keyOf(execution)) ?? []), note])])
    },
  }
}

/**
 * @param {readonly Block[]} blocks
 * @param {string} note
 */
function withNote(blocks, note) {
  const text = blocks.at(-1)?.text
  if (text === undefined) return [...blocks, { type: 'text', text: `\n${note}` }]
  const end = STATUS_LINE.exec(text)?.index ?? text.length
  return blocks.with(-1, { type: 'text', text: `${text.slice(0, end)}\n${note}${text.slice(end)}` })
}
