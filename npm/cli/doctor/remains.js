// Presets and rows that still refer to dsh-warrant in a profile where it was removed, or switched off.
import { problem } from './finding.js'
import { PACKAGE, packageOf, rowOf } from './profile.js'
import { isOff } from './rows.js'
import { defaultIn, importsSettings, settingsFile } from './settings.js'
import { AUTO_TIER, hasOthersTier, presetNames } from './table.js'

/** @import { Profile } from './profile.js' */

/**
 * @param {Profile} profile
 * @param {string} dshHome
 */
export function checkRemains(profile, dshHome) {
  if (profile.bundles.has(PACKAGE)) return []
  const rows = profile.rows.filter((row) => packageOf(row) === PACKAGE && !isOff(row)).map(({ id, from }) => {
    const message = `The row \`${id}\` is inserted from dsh-warrant, which is not in this profile.`
    return problem('leftover-row', message, 'Delete that row, or add dsh-warrant again.', from.file)
  })
  return hasOthersTier(profile) ? rows : [...rows, ...checkPreset(profile, dshHome)]
}

/**
 * @param {Profile} profile
 * @param {string} dshHome
 */
function checkPreset(profile, dshHome) {
  const { config, setBy } = rowOf(profile, 'permission') ?? {}
  const fix = 'Run `dsh-warrant setup`, which takes it out of a profile without the plugin, or add dsh-warrant again.'
  if (presetNames(profile)?.includes(AUTO_TIER)) {
    if (setBy?.config?.bundle) return []
    const message = `The preset \`${AUTO_TIER}\` is still offered, and nothing guards it.`
    return [problem('leftover-preset', message, fix, setBy?.config?.file)]
  }
  if (config?.defaultPreset === AUTO_TIER) {
    const message = `The default preset, \`${AUTO_TIER}\`, is not in the table, so no session can start.`
    return [problem('leftover-default', message, fix, setBy?.config?.file)]
  }
  if (importsSettings(dshHome) && defaultIn(settingsFile(dshHome)) === AUTO_TIER) {
    const message = `If this profile starts first, DSH imports \`${AUTO_TIER}\` as its default, and no session can start.`
    return [problem('leftover-default', message, fix, settingsFile(dshHome))]
  }
  return []
}
