import { statSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { hostFolder, pinnedNode, toolsBin, toolsFolder } from '../../harness/pinned.js'
import { buildAddon } from './addon.js'
import { root, run } from './run.js'

/** Takes a fresh clone to where DSH can load it. Each step is skipped, or quick, when it has nothing to do. */
export function setUp() {
  // Without the flag, `prepare` would make a release build as well.
  installWithNpm(root, ['--ignore-scripts'])
  // The `node` package fetches its binary in an install script.
  installWithNpm(toolsFolder, ['--ignore-scripts=false'])
  run('pnpm', ['install', '--frozen-lockfile', '--loglevel=error'], {
    cwd: hostFolder,
    env: { ...process.env, PATH: [toolsBin, process.env.PATH].join(delimiter) },
  })
  buildAddon('dev')
}

/**
 * Runs a script on the Node that DSH needs, whatever the machine has.
 *
 * @param {string[]} args
 */
export function runOnPinnedNode(args) {
  run(pinnedNode, args)
}

/**
 * @param {string} folder
 * @param {string[]} flags
 */
function installWithNpm(folder, flags) {
  /** @param {string} file */
  const modified = (file) => statSync(join(folder, file), { throwIfNoEntry: false })?.mtimeMs ?? 0

  // npm writes its hidden lockfile when an install has succeeded.
  if (modified('node_modules/.package-lock.json') < modified('package-lock.json')) {
    run('npm', ['ci', '--include=dev', '--no-audit', '--no-fund', '--loglevel=error', ...flags], { cwd: folder })
  }
}
