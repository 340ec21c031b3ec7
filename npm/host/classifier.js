// Makes the classifier's model call. The engine writes the prompt and reads the reply.
import { unlessAborted } from './abort.js'
import { messageOf } from './process.js'

/** @import { Chunk, Classify, Context, ModelChoice } from './types.js' */
/** @import { ClassifierReply } from '../native/index.js' */

/** Far more than a verdict takes. It ends a stream that would not stop. */
const MAX_REPLY_CHARS = 4096

/**
 * @param {Context} ctx
 * @param {ModelChoice & { timeoutMs: number }} config
 * @param {AbortSignal} loaded aborts when the row unloads
 * @returns {Classify}
 */
export function classifier(ctx, config, loaded) {
  return async (prompt, cancel) => {
    const call = new AbortController()
    const signal = AbortSignal.any([call.signal, loaded])
    // The turn's own abort reason must not reach `fetch`, which adds a stack to it. DSH then cannot log the turn's end.
    const onCancel = () => call.abort(new Error('the call was cancelled'))
    if (cancel?.aborted) onCancel()
    cancel?.addEventListener('abort', onCancel, { signal })
    const timer = setTimeout(() => call.abort(new Error(`no reply within ${config.timeoutMs} ms`)), config.timeoutMs)
    try {
      return await unlessAborted(consult(ctx, config, prompt, signal), signal)
    } catch (error) {
      return { text: '', calledTool: false, failure: messageOf(error) }
    } finally {
      clearTimeout(timer)
      call.abort()
    }
  }
}

/**
 * Each of the two falls back on its own to DSH's default model.
 * @param {Context} ctx
 * @param {ModelChoice} config
 */
export function modelOf(ctx, config) {
  const fallback = ctx.get('agentDefaultModel')?.currentSelection?.()
  const provider = config.provider ?? fallback?.provider
  const model = config.model ?? fallback?.model
  return provider && model ? { provider, model } : undefined
}

/**
 * @param {Context} ctx
 * @param {ModelChoice} config
 * @param {{ system: string, message: string }} prompt
 * @param {AbortSignal} signal
 */
async function consult(ctx, config, { system, message }, signal) {
  const llm = ctx.get('llm')
  const selection = modelOf(ctx, config)
  if (!llm || !selection) throw new Error('no model is configured')
  const { provider, model } = selection

  // Left alone, a model reasons at length. But DSH refuses an effort that the model does not list.
  const info = await llm.resolveModelInfo?.(provider, model, signal)
  const effort = info?.reasoning?.efforts?.some(({ id }) => id === 'off') ? { reasoningEffort: 'off' } : {}
  const content = [{ type: 'text', text: message }]
  const messages = [{ id: crypto.randomUUID(), role: 'user', content, source: { kind: 'dsh-warrant' } }]
  return collect(llm.stream({ provider, model, system, messages, signal, ...effort }), signal)
}

/**
 * @param {AsyncIterable<Chunk>} stream
 * @param {AbortSignal} signal
 * @returns {Promise<ClassifierReply>}
 */
async function collect(stream, signal) {
  /** @type {Map<number | undefined, string>} */
  const blocks = new Map()
  let calledTool = false
  for await (const { type, index, text, block, blockType, reason } of stream) {
    signal.throwIfAborted()
    if (type === 'text-delta') blocks.set(index, (blocks.get(index) ?? '') + text)
    if (type === 'block-end' && block?.type === 'text') blocks.set(index, block.text ?? '')
    calledTool ||= type === 'tool-call-delta' || (blockType ?? block?.type) === 'tool-call'

    const reply = [...blocks.values()].join('')
    if (reply.length > MAX_REPLY_CHARS) throw new Error('the reply is too long')
    if (type !== 'finish') continue
    if (reason?.kind === 'stop') return { text: reply, calledTool }
    throw new Error(reason?.failure?.message ?? `the reply ended with ${reason?.kind}`)
  }
  throw new Error('the reply was cut off')
}
