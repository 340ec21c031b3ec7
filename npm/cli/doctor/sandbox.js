import { spawnSync } from 'node:child_process'
import { findHider } from '../../native/load.js'
import { NEEDS_ADDON, ok, warning } from './finding.js'

/** @import { Native } from './finding.js' */

const FIX = 'On Linux, install bubblewrap. docs/sandbox.md says what holds without it.'

/** @param {Native} native */
export function checkSandbox(native) {
  if (!native) return [NEEDS_ADDON]
  const { text, canHide } = native.describeRunner(commandLine(), findHider())
  return [canHide ? ok('sandbox', text) : warning('sandbox', text, FIX)]
}

/** How the command line starts that DSH would build here. It tries bwrap first, and then Landlock. */
function commandLine() {
  if (process.platform === 'darwin') return ['sandbox-exec', '-p', '', '--']
  if (process.platform !== 'linux') return []
  if (runs('bwrap', ['--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc'])) return ['bwrap', '--']
  const hider = findHider()
  return !hider || runs(hider, []) ? ['landlock-run', '--'] : []
}

/** @type {(runner: string, profile: string[]) => boolean} */
const runs = (runner, profile) => spawnSync(runner, [...profile, '--', process.execPath, '--version']).status === 0
