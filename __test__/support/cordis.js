// The pinned DSH's own cordis and services, for tests that mount rows without booting it.
import { realpathSync } from 'node:fs'
import { dirname } from 'node:path'
import { dshScript } from '../../harness/pinned.js'

// Node's own loader, as Jest is told to keep out of the pinned host.
const { createRequire } = process.getBuiltinModule('node:module')
const fromDsh = createRequire(realpathSync(dshScript))
const fromBase = createRequire(fromDsh.resolve('@deepseek-ai/dsh-base/package.json'))

export const cordisFolder = dirname(fromDsh.resolve('@deepseek-ai/cordis/package.json'))

/** A context that has DSH's tool registry, with these tools. Each only says that it ran. */
export async function contextWithTools(names) {
  const ctx = new (fromDsh('@deepseek-ai/cordis').Context)()
  for (const name of ['system-prompt', 'tools']) await ctx.plugin(fromBase(`@deepseek-ai/dsh-${name}`).default)
  const output = { schema: { type: 'string' }, render: (_, text) => [{ type: 'text', text }] }
  for (const name of names) {
    ctx.tools.register({ name, description: name, parameters: { type: 'object' }, output, execute: async () => 'ran' })
  }
  const call = async (name, args = {}, agent) => {
    const { signal } = new AbortController()
    return (await ctx.tools.execute({ callId: 'call', name, arguments: args, agent, signal })).content[0].text
  }
  return { ctx, call }
}
