import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable']
const MAC_APPS = ['Chromium', 'Google Chrome'].map((name) => `/Applications/${name}.app/Contents/MacOS/${name}`)

export const NO_CHROMIUM = 'no Chromium was found: install it, or set CHROMIUM_PATH'

/** The browser that `CHROMIUM_PATH` names, or else the first one on `PATH` or among the Mac's applications. */
export function findChromium({ CHROMIUM_PATH, PATH = '' } = process.env) {
  const onPath = NAMES.flatMap((name) => PATH.split(delimiter).map((folder) => join(folder, name)))
  return (CHROMIUM_PATH ? [CHROMIUM_PATH] : [...onPath, ...MAC_APPS]).find((path) => existsSync(path))
}
