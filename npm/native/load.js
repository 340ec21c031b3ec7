import { createRequire } from 'node:module'
import { fileURLToPath } from 'node:url'

const require = createRequire(import.meta.url)
// An `import` of this module would load all of Node's streams, which takes longer than loading the addon.
const { accessSync, constants, existsSync, readFileSync } = /** @type {typeof import('node:fs')} */ (require('node:fs'))

/** Whether this very process runs on musl. `process.report` knows too, but takes many times as long to say. */
function usesMusl() {
  const libraries = '/proc/self/maps'
  // Alpine's name for it, and other distributions'. glibc's name has a version.
  const musl = /\/(ld-musl-.*|libc\.so)$/m
  return process.platform === 'linux' && existsSync(libraries) && musl.test(readFileSync(libraries, 'utf8'))
}

const platform = `${process.platform}-${process.arch}${usesMusl() ? '-musl' : ''}`

/** @param {string} platform */
export const addonName = (platform) => `warrant.${platform}.node`

/** A release holds an addon for each of several platforms, and a build from source holds one. */
export const addonPath = fileURLToPath(new URL(addonName(platform), import.meta.url))

/** @param {string} platform */
export const hiderName = (platform) => `warrant-hide.${platform}`

/** The program that hides credentials under Landlock. It is built and shipped with each addon for Linux. */
export const hiderPath = fileURLToPath(new URL(hiderName(platform), import.meta.url))

/** @returns {string | undefined} its path, if it is there and may be run */
export function findHider() {
  try {
    accessSync(hiderPath, constants.X_OK)
    return hiderPath
  } catch {
    return undefined
  }
}

const HOW_TO_BUILD =
  'To build it, install Rust and a C compiler, then run `npm install` in a clone of dsh-warrant. ' +
  'For DSH, follow with `npm pack` and add the tarball, or add the git URL (see docs/install.md).'

/**
 * @returns {Record<string, unknown>} the addon's exports
 * @throws if the addon is missing or does not load; the message says how to build it
 */
export function loadAddon() {
  if (!existsSync(addonPath)) {
    throw new Error(`dsh-warrant has no native addon for ${platform}: ${addonPath} is missing. ${HOW_TO_BUILD}`)
  }
  try {
    return require(addonPath)
  } catch (cause) {
    throw new Error(`dsh-warrant cannot load its native addon, ${addonPath}. ${HOW_TO_BUILD}`, { cause })
  }
}
