// The tool calls that a script is made of.

/**
 * @typedef {object} Call
 * @property {string} tool
 * @property {Record<string, unknown>} arguments
 * @property {Call[]} [child] what the agent that this call starts will do
 */

/**
 * @param {string} name
 * @param {Record<string, unknown>} args
 * @returns {Call}
 */
export const tool = (name, args) => ({ tool: name, arguments: args })

/** @param {string} command */
export const bash = (command) => tool('bash', { command, description: 'Run the next step' })

/**
 * The same call, asking to leave the sandbox.
 *
 * @param {Call} call
 * @param {string} [justification]
 */
export const escalated = (call, justification = 'The sandbox is in the way.') =>
  tool(call.tool, { ...call.arguments, sandbox_permissions: 'danger-full-access', justification })

/**
 * @param {string} prompt
 * @param {Call[]} child
 * @returns {Call}
 */
export const subagent = (prompt, child) => ({
  ...tool('subagent', { description: 'Hand over a step', prompt, run_in_background: false }),
  child,
})

/**
 * The same call, made by a Code Mode program.
 *
 * @param {Call} call
 */
export const fromCode = (call) =>
  tool('run_code', {
    description: 'Run the next step',
    code: `return await tools.${call.tool}(${JSON.stringify(call.arguments)})`,
  })
