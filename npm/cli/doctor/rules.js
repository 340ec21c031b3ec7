import { counted } from '../text/numbers.js'
import { NEEDS_ADDON, ok, problem, warning } from './finding.js'

/** @import { ProtectSource } from '../limits.js' */
/** @import { Native } from './finding.js' */

const MEND_RULES = 'Mend it, and run `dsh-warrant rules check`. docs/rules.md says what holds until then.'
const ACCEPT = 'If that is as you want it, run `dsh-warrant rules accept`.'

/**
 * @param {string} dshHome
 * @param {string} workspace
 * @param {Native} native
 */
export async function checkRules(dshHome, workspace, native) {
  if (!native) return [NEEDS_ADDON]
  const { readLimits } = await import('../limits.js')
  const { rules, protect } = readLimits(native, dshHome, workspace)
  const findings = rules.files().flatMap(checkFile)
  return [...(findings.length > 0 ? findings : [ok('rules', 'There is no rules file.')]), ...protect.flatMap(checkProtect)]
}

/** @param {import('../../native/index.js').RuleFileStatus} file */
function checkFile({ path, exists, rules, problems, removed }) {
  return [
    ...(exists && problems.length === 0 ? [ok('rules', `${path} has ${counted(rules, 'rule')}.`)] : []),
    ...problems.map((message) => problem('rules', message, MEND_RULES, path)),
    ...removed.map((id) => warning('rule-removed', `The rule \`${id}\` was removed or loosened, and now asks.`, ACCEPT, path)),
  ]
}

/** @param {ProtectSource} source */
function checkProtect({ kind, file, globs, problem: message }) {
  if (message === undefined) return globs.length > 0 ? [ok('protect', `${file} protects ${globs.join(', ')}.`)] : []
  // Each profile's own check reports the others.
  return kind === 'settings' ? [problem('bad-config', message, 'Mend that key. docs/exact.md lists them.', file)] : []
}
