import { homedir } from 'node:os'
import { resolve } from 'node:path'
import { counted } from '../text/numbers.js'
import { NEEDS_ADDON, ok, problem } from './finding.js'

/** @import { Native } from './finding.js' */

const FIX = 'Mend it, and run `dsh-warrant rules check`. Until then nothing is allowed automatically.'

/**
 * @param {string} dshHome
 * @param {string} workspace
 * @param {Native} native
 */
export function checkRules(dshHome, workspace, native) {
  if (!native) return [NEEDS_ADDON]
  const files = new native.WorkspaceRules(homedir(), dshHome, resolve(workspace)).files().filter((file) => file.exists)
  if (files.length === 0) return [ok('rules', 'There is no rules file.')]
  return files.flatMap(({ path, rules, problems }) =>
    problems.length > 0
      ? problems.map((message) => problem('rules', message, FIX, path))
      : [ok('rules', `${path} has ${counted(rules, 'rule')}.`)],
  )
}
