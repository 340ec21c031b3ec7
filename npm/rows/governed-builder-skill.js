// The skill that tells an agent how to work under a task. It only advises: the guard enforces.
import { readFileSync } from 'node:fs'

/** @import { Context } from '../host/types.js' */

/** @param {Context} ctx */
function apply(ctx) {
  const content = readFileSync(new URL('../services/governed-builder.md', import.meta.url), 'utf8')
  ctx.inject(['skills'], ({ skills }) => {
    skills.register({
      name: 'governed-builder',
      description:
        'How to carry out a governed task. Use it when the user names one, or when a call is denied with a code ' +
        'that starts with GOVERNANCE_DENY_.',
      source: 'runtime',
      content,
    })
  })
}

export default { name: 'governed-workflow-skill', apply }
