// The table of presets, the Auto tier's place in it, and the preset that new sessions start in.
import { Expression, isMapping, readSettings } from './files.js'
import { ok, problem, warning } from './finding.js'
import { authorOf, rowOf } from './profile.js'
import { isOff } from './rows.js'

/** @import { Profile, Row } from './profile.js' */

const AUTO_TIER = 'sandboxed-auto'
/** The name that dsh-auto-approve once used, and that DSH 0.1.6 keeps for itself. */
const OLD_NAME = 'auto'
/** What DSH has if the row's config has no table. */
const STOCK_PRESETS = ['workspace-write', 'danger-full-access']

const COPY_TABLE =
  "Copy the `permission` row of dsh-warrant's cordis.patch.yml to the end of your patch, and add the other presets to it."

/**
 * @param {Profile} profile
 * @param {string} settingsFile
 */
export function checkPresets(profile, settingsFile) {
  const section = readSettings(settingsFile).permission ?? {}
  const [permission, tierRow] = [rowOf(profile, 'permission'), rowOf(profile, 'auto-approve')]
  if (!permission || !tierRow || isOff(tierRow)) return []
  if (isOff(permission)) {
    const message = "DSH's `permission` row is switched off, so there is no Auto tier."
    return [problem('presets-off', message, 'Remove `disabled` from it.', permission.setBy.disabled?.file)]
  }

  const { presets, defaultPreset } = permission.config ?? {}
  const asked = tierRow.config?.presetName ?? AUTO_TIER
  if ([permission.config, presets, defaultPreset, tierRow.config, asked].some((it) => it instanceof Expression)) {
    return [warning('not-checked', 'The presets depend on a `!!js` value.', 'Send `/warrant` in a session.')]
  }
  const names = isMapping(presets) ? Object.keys(presets) : STOCK_PRESETS
  const tier = asked === OLD_NAME && !names.includes(OLD_NAME) ? AUTO_TIER : String(asked)
  const tableFile = permission.setBy.config?.file

  const findings = names.includes(tier) ? [] : [missingTier(tier, names, permission, tierRow)]
  if (names.includes(OLD_NAME)) {
    const message = 'A preset is called `auto`. DSH 0.1.6 and later do not start with one.'
    findings.push(warning('reserved-preset', message, 'Rename it, here and wherever you select it.', tableFile))
  } else if (asked === OLD_NAME) {
    const message = `\`presetName: auto\` is the old name of \`${AUTO_TIER}\`.`
    findings.push(warning('old-preset-name', message, 'Remove the key.', tierRow.setBy.config?.file))
  }
  if (defaultPreset !== undefined && !names.includes(defaultPreset)) {
    const message = `The \`permission\` row's default, \`${defaultPreset}\`, is not in its table, so DSH does not start.`
    const fix = `A patch replaces the whole config. ${COPY_TABLE}`
    return [...findings, problem('default-unknown', message, fix, tableFile)]
  }
  if (!names.includes(tier)) return findings
  if (!isMapping(section)) {
    const fix = 'Put `defaultPreset` on a line of its own, indented, with a plain space after the colon.'
    return [...findings, problem('default-unknown', '`permission` holds no keys, so it is not used.', fix, settingsFile)]
  }
  return [...findings, checkDefault(section.defaultPreset ?? defaultPreset, tier, names, settingsFile)]
}

/**
 * @param {string} tier
 * @param {string[]} names
 * @param {Row} permission
 * @param {Row} tierRow
 */
function missingTier(tier, names, permission, tierRow) {
  const lacking = `no preset \`${tier}\`, so no session is in the Auto tier`
  const replacer = permission.setBy.config
  if (tier === AUTO_TIER && replacer) {
    return problem('table-replaced', `${authorOf(replacer)} sets a table with ${lacking}.`, COPY_TABLE, replacer.file)
  }
  const fix = `Remove \`presetName\` from \`auto-approve\`, or make it one of: ${names.join(', ')}.`
  return problem('tier-unknown', `The table has ${lacking}.`, fix, tierRow.setBy.config?.file)
}

/**
 * @param {unknown} chosen
 * @param {string} tier
 * @param {string[]} names
 * @param {string} file
 */
function checkDefault(chosen, tier, names, file) {
  if (chosen === tier) return ok('default-preset', `New sessions start in the Auto tier, \`${tier}\`.`)
  const fix = `Set \`defaultPreset: ${tier}\` under \`permission:\`. From DSH 0.1.7, choose it in DSH's settings.`
  if (chosen === undefined || names.includes(String(chosen))) {
    return warning('default-other', 'New sessions do not start in the Auto tier.', fix, file)
  }
  const message = `The default preset, \`${chosen}\`, is not in the table, so DSH uses another without a word.`
  return problem(chosen === OLD_NAME ? 'old-default' : 'default-unknown', message, fix, file)
}
