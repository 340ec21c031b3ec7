// Session logs in the shape that DSH 0.1.0 writes, for sizes and faults that the real one cannot be made to produce.

/** @typedef {[type: string, data: object]} LogEvent */

const START = Date.UTC(2026, 11, 1)

/**
 * @param {string} id
 * @param {string} cwd
 * @param {object} [more]
 */
export const headerLine = (id, cwd, more) =>
  `${JSON.stringify({ type: 'session', version: 0, id, createdAt: START, cwd, delegationDepth: 0, ...more })}\n`

/** @param {LogEvent[]} events */
export const eventLines = (events) =>
  events.map(([type, data], seq) => `${JSON.stringify({ type, seq, time: START + seq, data })}\n`).join('')

let calls = 0

/**
 * The events of one call. With an `answer`, it asks to leave the sandbox.
 *
 * @param {string | { tool: string, arguments: object }} call a command, or any call
 * @param {{ answer?: string, output?: string, isError?: boolean }} [ending]
 * @returns {LogEvent[]}
 */
export function callEvents(call, { answer, output = '', isError = answer === 'rejected' } = {}) {
  const { tool, arguments: args } = typeof call === 'string' ? { tool: 'bash', arguments: { command: call } } : call
  const [callId, id] = [`call-${++calls}`, `approval-${calls}`]
  const escalation = answer && { sandbox_permissions: 'danger-full-access', justification: 'It needs the network.' }
  const reason = 'escalate sandbox to danger-full-access: It needs the network.'
  const result = { type: 'tool-result', toolCallId: callId, content: [{ type: 'text', text: output }], isError }
  /** @type {LogEvent[]} */
  const prompt = [
    ['approval/asked', { id, toolName: tool, callId, reason }],
    ['approval/decided', { id, outcome: answer }],
  ]
  return [
    ['tool/call', { turn: 1, step: 1, callId, name: tool, arguments: JSON.stringify({ ...args, ...escalation }) }],
    ...(answer ? prompt : []),
    ['tool/result', { turn: 1, step: 1, message: { role: 'user', source: { kind: 'tool', callId }, content: [result] } }],
  ]
}
