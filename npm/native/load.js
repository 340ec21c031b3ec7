import { existsSync } from 'node:fs'
import { createRequire } from 'node:module'
import { fileURLToPath } from 'node:url'

const platform = `${process.platform}-${process.arch}`

/** Named by platform, so that a tarball built elsewhere reads as missing rather than as corrupt. */
export const addonPath = fileURLToPath(new URL(`warrant.${platform}.node`, import.meta.url))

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
    return createRequire(import.meta.url)(addonPath)
  } catch (cause) {
    throw new Error(`dsh-warrant cannot load its native addon, ${addonPath}. ${HOW_TO_BUILD}`, { cause })
  }
}
