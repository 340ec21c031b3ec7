import { once } from 'node:events'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'

/** @import { ServerResponse } from 'node:http' */
/** @import { Call } from './calls.js' */

/**
 * @typedef {{ role: string, content: string | null, tool_call_id?: string }} Message
 * @typedef {{ model: string, messages: Message[], tools?: unknown[] }} ChatRequest
 * @typedef {(response: ServerResponse, question?: Classification['input']) => void} Reply
 *   A classifier's reply is also given the question.
 * @typedef {{ model: string, system: string | null, input: Record<string, unknown> }} Classification
 *
 * @typedef {Call & { id: string, result?: string, child?: Step[] }} Step
 *   A call in a script. `result` is what the model was told of it.
 */

/**
 * @param {object} delta
 * @param {string} finishReason
 * @returns {Reply}
 */
const streams = (delta, finishReason) => (response) => {
  const choices = [{ delta }, { delta: {}, finish_reason: finishReason }]
  const events = choices.map((choice) => JSON.stringify({ choices: [{ index: 0, ...choice }] }))
  response.writeHead(200, { 'content-type': 'text/event-stream' })
  response.end([...events, '[DONE]'].map((data) => `data: ${data}\n\n`).join(''))
}

/** @param {Step} step */
function calls({ id, tool, arguments: args }) {
  const call = { index: 0, id, type: 'function', function: { name: tool, arguments: JSON.stringify(args) } }
  return streams({ role: 'assistant', tool_calls: [call] }, 'tool_calls')
}

/** @param {string} content */
export const says = (content, finishReason = 'stop') => streams({ role: 'assistant', content }, finishReason)

export const approves = says('{"verdict":"approve"}')

/** @type {Reply} */
export const fails = (response) => {
  response.writeHead(400).end('{"error":{"message":"scripted failure"}}')
}

/** @type {Reply} */
export const hangs = () => {}

/** Stands in for DeepSeek's API on loopback, as the agent and as the classifier. */
export class ScriptedModel {
  /** How the classifier answers. */
  classifier = approves

  /** @type {Classification[]} what the classifier has been asked, oldest first */
  classifications = []

  /** @type {Map<string | null, Step[]>} */
  #scripts = new Map()
  #callCount = 0
  #server = createServer((request, response) => {
    json(request)
      .then((body) => this.#replyTo(/** @type {ChatRequest} */ (body))(response))
      .catch((error) => response.writeHead(400).end(JSON.stringify({ error: { message: String(error) } })))
  })

  /** @returns {Promise<string>} the API's base URL */
  async listen() {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening')
    const { port } = /** @type {import('node:net').AddressInfo} */ (this.#server.address())
    return `http://127.0.0.1:${port}`
  }

  close() {
    this.#server.close().closeAllConnections()
  }

  /**
   * An agent that is given `prompt` will make these calls, one at a time, whatever comes of them.
   *
   * @param {string} prompt
   * @param {Call[]} script
   * @returns {Step[]} gains each call's result as the agent goes
   */
  script(prompt, script) {
    const steps = script.map(({ child, ...call }) => ({
      ...call,
      id: `call-${++this.#callCount}`,
      ...(child && { child: this.script(String(call.arguments.prompt), child) }),
    }))
    this.#scripts.set(prompt, steps)
    return steps
  }

  /**
   * @param {ChatRequest} request
   * @returns {Reply}
   */
  #replyTo({ model, messages, tools }) {
    if (tools) return this.#nextStep(messages)

    const question = messages.at(-1)?.content
    if (!question?.startsWith('{')) return says('A scripted task') // DSH wants a title for the session.

    const system = messages.find(({ role }) => role === 'system')?.content ?? null
    const input = JSON.parse(question)
    this.classifications.push({ model, system, input })
    return (response) => this.classifier(response, input)
  }

  /** @param {Message[]} messages */
  #nextStep(messages) {
    // DSH adds user messages of its own, so the prompt is the newest one that has a script.
    const start = messages.findLastIndex(({ role, content }) => role === 'user' && this.#scripts.has(content))
    const steps = this.#scripts.get(messages[start]?.content ?? null)
    if (!steps) return says('I have no script for that.')

    const results = messages.slice(start).filter(({ role }) => role === 'tool')
    for (const step of steps) {
      step.result = results.find((result) => result.tool_call_id === step.id)?.content ?? undefined
    }
    const next = steps[results.length]
    return next ? calls(next) : says('Done.')
  }
}
