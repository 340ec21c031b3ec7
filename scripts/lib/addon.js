import { copyFileSync, mkdirSync, renameSync } from 'node:fs'
import { join } from 'node:path'
import { addonPath, hiderPath } from '../../npm/native/load.js'
import { outputOf, run } from './run.js'

/** @type {Partial<Record<NodeJS.Platform, string>>} */
const LIBRARY_NAMES = { darwin: 'libwarrant_node.dylib', win32: 'warrant_node.dll' }

/** @param {NodeJS.Platform} system */
export const libraryName = (system) => LIBRARY_NAMES[system] ?? 'libwarrant_node.so'

/**
 * Compiles crates/node, and on Linux crates/hide, and puts the results where the loader looks for them.
 *
 * @param {string} profile Cargo's
 * @returns {string} the folder in which napi-rs described the addon's exports
 */
export function buildAddon(profile) {
  const output = join(targetDirectory(), profile === 'dev' ? 'debug' : profile)
  const typeDefDir = join(output, 'napi-types')
  mkdirSync(typeDefDir, { recursive: true })
  const isLinux = process.platform === 'linux'
  const packages = ['--package=warrant-node', ...(isLinux ? ['--package=warrant-hide'] : [])]
  run('cargo', ['build', '--locked', ...packages, '--profile', profile], {
    env: { ...process.env, NAPI_TYPE_DEF_TMP_FOLDER: typeDefDir },
  })

  install(join(output, libraryName(process.platform)), addonPath)
  if (isLinux) install(join(output, 'warrant-hide'), hiderPath)
  return typeDefDir
}

/**
 * Writing over a library that a running DSH has mapped would crash it.
 *
 * @param {string} built
 * @param {string} destination
 */
function install(built, destination) {
  const staged = `${destination}.${process.pid}.tmp`
  copyFileSync(built, staged)
  renameSync(staged, destination)
}

/** @returns {string} */
export function targetDirectory() {
  return JSON.parse(outputOf('cargo', ['metadata', '--no-deps', '--format-version=1'])).target_directory
}
