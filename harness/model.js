import { EventEmitter, once } from 'node:events'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'
import { wireOf } from './model-wire.js'

/** @import { ServerResponse } from 'node:http' */
/** @import { Call } from './calls.js' */
/** @import { Conversation } from './model-wire.js' */

/**
 * @typedef {(response: ServerResponse, question?: Classification['input']) => void} Reply
 *   A classifier's reply is also given the question.
 * @typedef {{ model: string, system: string | null, input: Record<string, unknown> }} Classification
 *
 * @typedef {Omit<Call, 'child'> & { id: string, result?: string, child?: Step[] }} Step
 *   A call in a script. `result` is what the model was told of it.
 */

/**
 * @param {import('./model-wire.js').Answer} answer
 * @returns {Reply}
 */
const streams = (answer) => (response) => {
  response.writeHead(200, { 'content-type': 'text/event-stream' })
  response.end(wireOf(response.req).write(answer))
}

/**
 * @param {string} text
 * @param {'stop' | 'length'} [finish]
 */
export const says = (text, finish = 'stop') => streams({ text, finish })

const NOTICE_MS = 200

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

  /** @type {Map<string, Step[]>} */
  #scripts = new Map()
  #callCount = 0
  /** Emits the id of a script's first step when the script has been played. */
  #ended = new EventEmitter()
  #server = createServer((request, response) => {
    json(request)
      .then((body) => this.#replyTo(wireOf(request).read(body))(response))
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
   * @param {Conversation} conversation
   * @returns {Reply}
   */
  #replyTo({ model, system, parts, hasTools }) {
    if (hasTools) return this.#nextStep(parts)
    if (system?.startsWith('REVIEW_POLICY')) return says('{"risk":"low","decision":"allow"}') // DSH's own Auto.

    const question = parts.at(-1)?.text
    if (!question?.startsWith('{')) return says('A scripted task') // DSH wants a title for the session.

    const input = JSON.parse(question)
    this.classifications.push({ model, system, input })
    return (response) => this.classifier(response, input)
  }

  /**
   * @param {Conversation['parts']} parts
   * @returns {Reply}
   */
  #nextStep(parts) {
    // DSH adds user messages of its own, so the prompt is the newest one that has a script.
    const start = parts.findLastIndex(({ resultOf, text }) => !resultOf && this.#scripts.has(text))
    const steps = this.#scripts.get(parts[start]?.text ?? '')
    if (!steps) return says('I have no script for that.')

    const results = parts.slice(start).filter(({ resultOf }) => resultOf)
    for (const step of steps) step.result = results.find(({ resultOf }) => resultOf === step.id)?.text
    const [last, next] = [steps[results.length - 1], steps[results.length]]
    const reply = next ? streams({ call: next, finish: 'call' }) : says('Done.')
    if (!next) this.#ended.emit(steps[0]?.id ?? '')

    // On 0.2.1 a child works in the background. Its parent waits here, and takes DSH's notice of its end in this turn.
    const child = last?.result?.startsWith('started subagent') ? last.child : undefined
    if (!child?.some((step) => step.result === undefined)) return reply
    return (response) => void this.#ended.once(child[0]?.id ?? '', () => setTimeout(reply, NOTICE_MS, response))
  }
}
