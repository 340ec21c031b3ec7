import { join } from 'node:path'
import { checkOtherCopy } from './addon.js'
import { Unreadable } from './files.js'
import { ok, problem, warning } from './finding.js'
import { checkLeftovers } from './leftovers.js'
import { checkPresets } from './presets.js'
import { isHosts, PACKAGE, pluginCommand, profileNames, readProfile } from './profile.js'
import { checkRemains } from './remains.js'
import { checkRows } from './rows.js'

/** @import { Finding, Native } from './finding.js' */
/** @import { Profile } from './profile.js' */

/**
 * @param {string} dshHome
 * @param {Native} native
 * @returns {Promise<[string, Finding[]][]>} by the name of each check
 */
export async function checkProfiles(dshHome, native) {
  const names = profileNames(dshHome)
  if (names.length === 0) {
    const fix = 'Add dsh-warrant to one, as docs/install.md says, or set DSH_HOME to the folder that DSH uses.'
    return [['profiles', [problem('no-profile', 'DSH has no profile here.', fix, join(dshHome, 'profiles'))]]]
  }
  return Promise.all(names.map(async (name) => [`profile ${name}`, await checkProfile(dshHome, name, native)]))
}

/**
 * @param {string} dshHome
 * @param {string} name
 * @param {Native} native
 */
async function checkProfile(dshHome, name, native) {
  /** @type {Finding[]} */
  const findings = []
  try {
    const profile = readProfile(dshHome, name)
    findings.push(...checkBundles(profile), ...checkLeftovers(profile), ...checkRemains(profile, dshHome))
    const copy = profile.bundles.get(PACKAGE)
    if (!copy) return findings
    findings.push(...checkOtherCopy(copy), ...(await checkRows(profile, native)))
    if (findings.length === 0) findings.push(ok('rows', 'The rows are in order.'))
    return [...findings, ...checkPresets(profile, dshHome)]
  } catch (error) {
    if (error instanceof Unreadable) return [...findings, error.finding]
    throw error
  }
}

/** @param {Profile} profile */
function checkBundles(profile) {
  const { bundles, manifest } = profile
  const missing = [...bundles].filter(([bundle, folder]) => !folder && !isHosts(bundle))
  const findings = missing.map(([bundle]) => {
    const message = `The bundle ${bundle} is listed but not installed, so DSH does not start.`
    return problem('bundle-missing', message, `Run ${pluginCommand(profile, 'install')}.`, manifest)
  })
  if (bundles.has(PACKAGE)) return findings
  const message = 'dsh-warrant is not in this profile, so nothing guards its agents.'
  return [...findings, warning('not-installed', message, 'Add it to this profile too, as docs/install.md says.')]
}
