// DeepSeek's two APIs. DSH 0.1.0 speaks Chat Completions, and 0.2.1 Messages.

/**
 * @typedef {object} Conversation
 * @property {string} model
 * @property {string | null} system
 * @property {boolean} hasTools
 * @property {{ text: string, resultOf?: string }[]} parts what the user and the tools have said, oldest first
 *
 * @typedef {{ id: string, tool: string, arguments: object }} ToolUse
 * @typedef {{ text?: string, call?: ToolUse, finish: 'stop' | 'length' | 'call' }} Answer
 * @typedef {{ read(body: any): Conversation, write(answer: Answer): string }} Wire `write` gives server-sent events.
 * @typedef {{ type: string, text?: string, tool_use_id?: string, content?: Content }} Block
 * @typedef {string | Block[]} Content
 * @typedef {{ role: string, content: Content, tool_call_id?: string }} Message
 */

/** @type {(content?: Content) => Block[]} */
const blocksOf = (content) => (typeof content === 'string' ? [{ type: 'text', text: content }] : (content ?? []))

/** @type {(content?: Content) => string} */
const textOf = (content) => blocksOf(content).map(({ text }) => text ?? '').join('\n')

/** @type {Wire} */
const chatCompletions = {
  /** @param {{ model: string, messages: Message[], tools?: unknown[] }} body */
  read: ({ model, messages, tools }) => ({
    model,
    system: textOf(messages.find(({ role }) => role === 'system')?.content) || null,
    hasTools: tools !== undefined,
    parts: messages
      .filter(({ role }) => role === 'user' || role === 'tool')
      .map(({ content, tool_call_id }) => ({ text: textOf(content), resultOf: tool_call_id })),
  }),

  write({ text, call, finish }) {
    const called = call && { name: call.tool, arguments: JSON.stringify(call.arguments) }
    const tool_calls = call && [{ index: 0, id: call.id, type: 'function', function: called }]
    const choices = [
      { delta: { role: 'assistant', content: text, tool_calls } },
      { delta: {}, finish_reason: finish === 'call' ? 'tool_calls' : finish },
    ]
    const events = choices.map((choice) => JSON.stringify({ choices: [{ index: 0, ...choice }] }))
    return [...events, '[DONE]'].map((data) => `data: ${data}\n\n`).join('')
  },
}

/** @type {Wire} */
const messages = {
  /** @param {{ model: string, system?: Content, messages: Message[], tools?: unknown[] }} body */
  read: ({ model, system, messages, tools }) => ({
    model,
    system: textOf(system) || null,
    hasTools: tools !== undefined,
    parts: messages
      .flatMap(({ role, content }) => (role === 'user' ? blocksOf(content) : []))
      .map(({ text, content, tool_use_id }) => ({ text: text ?? textOf(content), resultOf: tool_use_id })),
  }),

  write({ text, call, finish }) {
    const block = call ? { type: 'tool_use', id: call.id, name: call.tool, input: {} } : { type: 'text', text: '' }
    const delta = call
      ? { type: 'input_json_delta', partial_json: JSON.stringify(call.arguments) }
      : { type: 'text_delta', text }
    const stop_reason = { stop: 'end_turn', length: 'max_tokens', call: 'tool_use' }[finish]
    const usage = { input_tokens: 1, output_tokens: 1 }
    return [
      { type: 'message_start', message: { id: 'scripted', role: 'assistant', content: [], usage } },
      { type: 'content_block_start', index: 0, content_block: block },
      { type: 'content_block_delta', index: 0, delta },
      { type: 'content_block_stop', index: 0 },
      { type: 'message_delta', delta: { stop_reason }, usage },
      { type: 'message_stop' },
    ]
      .map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`)
      .join('')
  },
}

/** @param {import('node:http').IncomingMessage} request */
export const wireOf = ({ url }) => (url?.includes('/messages') ? messages : chatCompletions)
