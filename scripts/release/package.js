// The package as users get it.
import { chmodSync, copyFileSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { hiderName } from '../../npm/native/load.js'
import { fail, outputOf, run } from '../lib/run.js'

/**
 * Fills a folder with the committed files and the addons.
 *
 * @param {string} folder
 * @param {string} addons the folder that holds them
 */
export function stage(folder, addons) {
  const names = existsSync(addons) ? readdirSync(addons).filter((name) => name.endsWith('.node')) : []
  if (names.length === 0) fail(`There is no addon in ${addons}.`)

  rmSync(folder, { recursive: true, force: true })
  run('git', ['checkout-index', '--all', `--prefix=${folder}/`])
  for (const name of names) copyFileSync(join(addons, name), join(folder, 'npm/native', name))
  for (const name of readdirSync(addons).filter((name) => name.startsWith(hiderName('')))) {
    copyFileSync(join(addons, name), join(folder, 'npm/native', name))
    // A file that has been through a workflow's artifacts has lost its mode.
    chmodSync(join(folder, 'npm/native', name), 0o755)
  }

  // pnpm asks for permission to build a git dependency that has a lifecycle script, and the others need the source.
  const path = join(folder, 'package.json')
  const manifest = { ...JSON.parse(readFileSync(path, 'utf8')), scripts: undefined, devDependencies: undefined }
  writeFileSync(path, `${JSON.stringify(manifest, null, 2)}\n`)
}

/**
 * @param {string} folder
 * @param {string} destination the folder for the tarball
 * @returns {{ version: string, filename: string, files: string[] }}
 */
export function pack(folder, destination) {
  const printed = outputOf('npm', ['pack', '--json', '--pack-destination', destination], { cwd: folder })
  // A list until npm 11, and an object by package name from npm 12.
  /** @type {{ version: string, filename: string, files: { path: string }[] }} */
  const packed = Object.values(JSON.parse(printed))[0]
  return { ...packed, files: packed.files.map((file) => file.path) }
}
