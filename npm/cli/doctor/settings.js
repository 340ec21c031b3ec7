// DSH 0.1.0 reads settings.yaml in every profile. From 0.1.7 DSH moves its content into the patch of the first profile
// that starts, and renames it.
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { readSettings, Unreadable } from './files.js'
import { profileNames } from './profile.js'

/** @param {string} dshHome */
export const settingsFile = (dshHome) => join(dshHome, 'settings.yaml')

/** @param {string} dshHome */
export const importedFile = (dshHome) => join(dshHome, 'settings.yaml.imported')

/**
 * Whether a DSH that imports settings.yaml has run in this home. Its `dsh plugin` keeps logs in the profile.
 * This looks for the files that it leaves, since the `dsh` command may not be on the PATH to give its version.
 * @param {string} dshHome
 */
export function importsSettings(dshHome) {
  const logs = profileNames(dshHome).map((name) => join(dshHome, 'profiles', name, '.plugin-manager'))
  return [importedFile(dshHome), ...logs].some((path) => existsSync(path))
}

/**
 * @param {string} file
 * @returns {unknown} the default preset that it names, if it can be read
 */
export function defaultIn(file) {
  try {
    return readSettings(file).permission?.defaultPreset ?? undefined
  } catch (error) {
    if (error instanceof Unreadable) return undefined
    throw error
  }
}
