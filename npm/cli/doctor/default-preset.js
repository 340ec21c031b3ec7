// The preset that new sessions start in.
import { isMapping, readSettings } from './files.js'
import { ok, problem, warning } from './finding.js'
import { defaultIn, importedFile, importsSettings, settingsFile } from './settings.js'
import { OLD_NAME } from './table.js'

/** @import { Row } from './profile.js' */

/**
 * @param {Row} permission
 * @param {string} tier
 * @param {string[]} names of the table's presets
 * @param {string} dshHome
 */
export function checkDefault(permission, tier, names, dshHome) {
  const settings = settingsFile(dshHome)
  const section = readSettings(settings).permission ?? {}
  if (!isMapping(section)) {
    const fix = 'Put `defaultPreset` on a line of its own, indented, with a plain space after the colon.'
    return problem('default-unknown', '`permission` holds no keys, so it is not used.', fix, settings)
  }

  const fix = `Run \`dsh-warrant setup\` to make \`${tier}\` the default.`
  const [saved, patched] = [section.defaultPreset ?? undefined, permission.config?.defaultPreset]
  const imports = importsSettings(dshHome)
  if (saved !== undefined && !names.includes(saved)) {
    const result = imports ? 'no session can start once DSH has imported it' : 'DSH uses another without a word'
    const message = `The default preset, \`${saved}\`, is not in the table, so ${result}.`
    return problem(saved === OLD_NAME ? 'old-default' : 'default-unknown', message, fix, settings)
  }
  if (imports && saved !== undefined && patched !== undefined && saved !== patched) {
    const message =
      `The default preset is \`${saved}\` in settings.yaml, and \`${patched}\` in the patch. ` +
      'DSH imports that file into one profile, whichever starts first, so either may hold here.'
    return warning('default-disputed', message, fix, settings)
  }

  // DSH imports settings.yaml into one profile. The plugin gives the others that default too, if it has a sandbox.
  const imported = defaultIn(importedFile(dshHome))
  const isConfined = permission.config?.presets?.[String(imported)]?.sandbox !== 'danger-full-access'
  const sources = [
    { file: settings, preset: saved },
    { file: permission.setBy.config?.file, preset: patched },
    { file: importedFile(dshHome), preset: isConfined && imported },
  ]
  const chosen = sources.find(({ preset }) => names.some((name) => name === preset))
  if (chosen?.preset === tier) return ok('default-preset', `New sessions start in the Auto tier, \`${tier}\`.`)
  const message = `New sessions do not start in the Auto tier${chosen ? `, but in \`${chosen.preset}\`` : ''}.`
  return warning('default-other', message, fix, chosen?.file)
}
