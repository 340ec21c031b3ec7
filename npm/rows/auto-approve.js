// The Auto tier: gives the engine its config, and a model to consult.
import { isDeepStrictEqual } from 'node:util'
import z from '@deepseek-ai/schemastery'
import { classifier } from '../host/classifier.js'
import { presetNames } from '../host/sessions.js'

/** @import { Context } from '../host/types.js' */
/** @import { PolicyConfig } from '../types/policy.js' */

const count = () => z.number().step(1).min(1)

// Unknown keys pass through the schema. The engine refuses them, along with bad patterns and rule ids.
const Config = z.object({
  presetName: z.string().default('sandboxed-auto').description('The permission preset that is the Auto tier.'),
  provider: z.string().description("The classifier's provider. By default, that of the default model."),
  model: z.string().description("The classifier's model. By default, the default model."),
  classifierPrompt: z.string().description("Replaces the classifier's whole system prompt."),
  timeoutMs: count().default(15_000).description('How long one classification may take.'),
  extraDangerPatterns: z.array(z.string()).description('Regular expressions that make a call dangerous.'),
  // A union has no implicit default, so the engine can tell whether this was set.
  dangerPatterns: z.union([z.array(z.string()), z.const(null)]).description('The same as extraDangerPatterns.'),
  relaxedRules: z.array(z.string()).description('Ids of danger rules to treat as unknown.'),
  sessionMemory: z.boolean().default(true).description('Let an approved call pass again in the same session.'),
  sessionMemoryTtlMs: count().default(1_800_000).description('How long an approval is remembered.'),
  routineRules: z.boolean().default(true).description('Allow routine escalations without the classifier.'),
  checkSandboxed: z.boolean().default(true).description('Also ask about dangerous calls that stay in the sandbox.'),
  narrowEscalations: z.boolean().default(true).description('Keep an automatically approved command in the sandbox.'),
  maxUserMessageChars: count().default(2000).description('After a longer message, the classifier is not consulted.'),
})

/**
 * @param {Context} ctx
 * @param {PolicyConfig & { timeoutMs: number }} config
 */
function apply(ctx, config) {
  const loaded = new AbortController()
  const classify = classifier(ctx, config, loaded.signal)
  let presets = presetNames(ctx)
  ctx.effect(() => {
    const disable = ctx.warrant.enableAutoTier(config, presets, classify)
    return () => {
      loaded.abort(new Error('the auto-approve row was unloaded'))
      disable()
    }
  })
  // The row does not wait for the table, as a host without one would then not boot.
  ctx.inject(['permissionPresets'], scope => {
    if (isDeepStrictEqual(presets, presetNames(scope))) return
    presets = presetNames(scope)
    ctx.warrant.enableAutoTier(config, presets, classify)
  })
}

export default { name: 'auto-approve', inject: ['warrant'], Config, apply }
