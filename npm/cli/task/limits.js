// A task's limits, as options.
import { UsageError } from '../usage.js'

export const LIMIT_OPTIONS = /** @type {const} */ ({
  allow: { type: 'string', multiple: true },
  branch: { type: 'string' },
  protect: { type: 'string', multiple: true },
  base: { type: 'string' },
})

export const LIMIT_HELP = `      --allow <glob>      Paths that may change, in quotes; repeat it, or use commas
      --branch <name>     The only branch that may be pushed
      --protect <name>    Branches that must not move (default: the default branch, main and master)
      --base <ref>        The ref that the work starts from, for the record`

const SPELLINGS = new Map([
  ['allowedPaths', '--allow'],
  ['candidateBranch', '--branch'],
  ['protectedBranches', '--protect'],
  ['baselineRef', '--base'],
  ['taskId', 'the id'],
])

/** @param {{ allow?: string[], branch?: string, protect?: string[], base?: string }} values */
export function limitsOf({ allow, branch, protect, base }) {
  return { baselineRef: base, candidateBranch: branch, allowedPaths: allow, protectedBranches: protect }
}

/**
 * Rewords the engine's error about a key, such as `allowedPaths`, to name its option, such as `--allow`.
 * @param {import('../../native/index.js').AuthorityError} error
 */
export function usageErrorOf({ message, field = '' }) {
  const spelling = SPELLINGS.get(field)
  return new UsageError(spelling ? message.replace(/^[^:]*/, spelling) : message)
}
