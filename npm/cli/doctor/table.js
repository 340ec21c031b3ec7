// A profile's table of presets, after every patch.
import { Expression, isMapping } from './files.js'
import { rowOf } from './profile.js'

/** @import { Profile } from './profile.js' */

export const AUTO_TIER = 'sandboxed-auto'
/** The name that dsh-auto-approve once used, and that DSH 0.1.6 keeps for itself. */
export const OLD_NAME = 'auto'
/** What DSH has if the row's config has no table. */
const STOCK_PRESETS = ['workspace-write', 'danger-full-access']

/**
 * @param {Profile} profile
 * @returns {string[] | undefined} nothing if a `!!js` value decides
 */
export function presetNames(profile) {
  const config = rowOf(profile, 'permission')?.config
  if (config instanceof Expression || config?.presets instanceof Expression) return undefined
  return isMapping(config?.presets) ? Object.keys(config.presets) : STOCK_PRESETS
}

/**
 * @param {Profile} profile
 * @returns {string | undefined} the preset that is the Auto tier; nothing if a `!!js` value decides
 */
export function tierOf(profile) {
  const config = rowOf(profile, 'auto-approve')?.config
  const asked = config?.presetName ?? AUTO_TIER
  if (config instanceof Expression || asked instanceof Expression) return undefined
  return asked === OLD_NAME && !presetNames(profile)?.includes(OLD_NAME) ? AUTO_TIER : String(asked)
}

/**
 * dsh-auto-approve has a preset of the same name, which we must leave alone while that plugin is installed.
 * @param {Profile} profile
 */
export const hasOthersTier = ({ bundles }) => bundles.has('dsh-auto-approve')
