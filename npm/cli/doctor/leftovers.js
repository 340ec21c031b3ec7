// The plugins that dsh-warrant replaces, and their names in a patch.
import { problem } from './finding.js'
import { isBundled, PACKAGE, packageOf, patchInstead, pluginCommand } from './profile.js'

/** @import { Options, Profile, Row } from './profile.js' */

const OLD_PLUGINS = [
  'dsh-auto-approve',
  'dsh-turn-approval',
  'dsh-governed-workflow',
  '@playform/hook-dsh-workspace-approve',
]

/** @param {Options} row */
export const isOld = (row) => OLD_PLUGINS.includes(packageOf(row))

/** @param {Profile} profile */
export function checkLeftovers(profile) {
  // In a profile without dsh-warrant, the old plugins may still be wanted.
  if (!profile.bundles.has(PACKAGE)) return []
  const installed = OLD_PLUGINS.filter((name) => profile.bundles.has(name)).map((name) => {
    const message = `${name} is still installed. It has the same row ids, so DSH does not start.`
    return problem('old-plugin', message, `Run ${pluginCommand(profile, `remove ${name}`)}.`, profile.manifest)
  })
  const inserted = profile.rows.filter((row) => isOld(row) && !OLD_PLUGINS.includes(row.from.bundle ?? ''))
  return [...installed, ...inserted.map((row) => oldInsert(row, profile))]
}

/**
 * @param {Row} row
 * @param {Profile} profile
 */
function oldInsert(row, profile) {
  const { id, name, from } = row
  const newName = name?.replace(packageOf(row), PACKAGE)
  const fix = isBundled(profile, id) ? patchInstead(row) : `Change the name to \`${newName}\`.`
  return problem('old-insert', `The row \`${id}\` is inserted from the old plugin ${name}.`, fix, from.file)
}
