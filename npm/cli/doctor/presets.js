// The table of presets, and the Auto tier's place in it.
import { checkDefault } from './default-preset.js'
import { Expression } from './files.js'
import { problem, warning } from './finding.js'
import { authorOf, rowOf } from './profile.js'
import { isOff } from './rows.js'
import { AUTO_TIER, OLD_NAME, presetNames, tierOf } from './table.js'

/** @import { Profile, Row } from './profile.js' */

const ADD_TIER = 'Run `dsh-warrant setup`, which adds the preset and keeps the others.'

/**
 * @param {Profile} profile
 * @param {string} dshHome
 */
export function checkPresets(profile, dshHome) {
  const [permission, tierRow] = [rowOf(profile, 'permission'), rowOf(profile, 'auto-approve')]
  if (!permission || !tierRow || isOff(tierRow)) return []
  if (isOff(permission)) {
    const message = "DSH's `permission` row is switched off, so there is no Auto tier."
    return [problem('presets-off', message, 'Remove `disabled` from it.', permission.setBy.disabled?.file)]
  }

  const [names, tier] = [presetNames(profile), tierOf(profile)]
  const defaultPreset = permission.config?.defaultPreset
  if (!names || !tier || defaultPreset instanceof Expression) {
    return [warning('not-checked', 'The presets depend on a `!!js` value.', 'Send `/warrant` in a session.')]
  }
  const tableFile = permission.setBy.config?.file

  const findings = names.includes(tier) ? [] : [missingTier(tier, names, permission, tierRow)]
  if (names.includes(OLD_NAME)) {
    const message = 'A preset is called `auto`. DSH 0.1.6 and later do not start with one.'
    findings.push(warning('reserved-preset', message, 'Rename it, here and wherever you select it.', tableFile))
  } else if (tierRow.config?.presetName === OLD_NAME) {
    const message = `\`presetName: auto\` is the old name of \`${AUTO_TIER}\`.`
    findings.push(warning('old-preset-name', message, 'Remove the key.', tierRow.setBy.config?.file))
  }
  if (defaultPreset !== undefined && !names.includes(defaultPreset)) {
    const message = `The \`permission\` row's default, \`${defaultPreset}\`, is not in its table, so DSH does not start.`
    const fix = `A patch replaces the whole config. ${ADD_TIER}`
    return [...findings, problem('default-unknown', message, fix, tableFile)]
  }
  return names.includes(tier) ? [...findings, checkDefault(permission, tier, names, dshHome)] : findings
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
    return problem('table-replaced', `${authorOf(replacer)} sets a table with ${lacking}.`, ADD_TIER, replacer.file)
  }
  const fix = `Remove \`presetName\` from \`auto-approve\`, or make it one of: ${names.join(', ')}.`
  return problem('tier-unknown', `The table has ${lacking}.`, fix, tierRow.setBy.config?.file)
}
