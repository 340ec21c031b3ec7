import { copyFileSync, mkdirSync, renameSync } from 'node:fs'
import { join } from 'node:path'
import { addonPath } from '../../npm/native/load.js'
import { outputOf, run } from './run.js'

/** @type {Partial<Record<NodeJS.Platform, string>>} */
const LIBRARY_NAMES = { darwin: 'libwarrant_node.dylib', win32: 'warrant_node.dll' }

/** @param {NodeJS.Platform} system */
export const libraryName = (system) => LIBRARY_NAMES[system] ?? 'libwarrant_node.so'

/**
 * Compiles crates/node and puts the result where the loader looks for it.
 *
 * @param {string} profile Cargo's
 * @returns {string} the folder in which napi-rs described the addon's exports
 */
export function buildAddon(profile) {
  const output = join(targetDirectory(), profile === 'dev' ? 'debug' : profile)
  const typeDefDir = join(output, 'napi-types')
  mkdirSync(typeDefDir, { recursive: true })
  run('cargo', ['build', '--locked', '--package', 'warrant-node', '--profile', profile], {
    env: { ...process.env, NAPI_TYPE_DEF_TMP_FOLDER: typeDefDir },
  })

  // Writing over a library that a running DSH has mapped would crash it.
  const staged = `${addonPath}.${process.pid}.tmp`
  copyFileSync(join(output, libraryName(process.platform)), staged)
  renameSync(staged, addonPath)
  return typeDefDir
}

/** @returns {string} */
export function targetDirectory() {
  return JSON.parse(outputOf('cargo', ['metadata', '--no-deps', '--format-version=1'])).target_directory
}
