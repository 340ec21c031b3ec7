// Fetches DSH 0.2.1 and its sandbox for the tests. If either cannot be had, Jest names the tests that it skips.
import { spawnSync } from 'node:child_process'
import * as fs from 'node:fs'
import { dirname, join, posix } from 'node:path'
import { bwrapFolder, hostFolder, pinnedNode, wheelFolder } from '../../harness/pinned.js'
import { makeOnce, succeeds } from './cache.js'

const RIPGREP_FOLDER = join(wheelFolder, `unpacked/node_modules/@vscode/ripgrep-${process.platform}-${process.arch}/bin`)

export function fetchLaterDsh() {
  makeOnce(wheelFolder, unpackWheel)
  if (fs.existsSync(wheelFolder)) makeOnce(RIPGREP_FOLDER, copyRipgrep)
  if (process.platform === 'linux' && spawnSync('bwrap', ['--version']).error) makeOnce(bwrapFolder, fetchBwrap)
}

/** @param {string} scratch */
function unpackWheel(scratch) {
  const requirements = join(hostFolder, 'requirements.txt')
  const install = ['install', '--no-deps', '--only-binary=:all:', '--target=.', '--requirement', requirements]
  if (!succeeds(scratch, 'python3', '-m', 'pip', ...install)) return undefined

  const made = join(scratch, 'deepseek_harness_runtime')
  const runtime = join(made, 'runtime')
  const programs = fs.readdirSync(runtime).filter((name) => name.startsWith('deepseek-harness-')).sort()
  for (const name of programs) fs.chmodSync(join(runtime, name), 0o755)
  // DSH's executable sorts first, because the names of the other programs start with its name.
  fs.symlinkSync(String(programs[0]), join(runtime, 'dsh'))

  unpackExecutable(join(runtime, 'dsh'), join(made, 'unpacked'))
  // The web profile imports this package from a place that the packing left it out of.
  const scope = join(made, 'unpacked/node_modules/@deepseek-ai/dsh/node_modules/@deepseek-ai')
  const picker = 'dsh-host-directory-picker'
  fs.cpSync(join(scope, `${picker}-browse/node_modules/@deepseek-ai`, picker), join(scope, picker), { recursive: true })
  // Code Mode starts Node inside the sandbox.
  fs.copyFileSync(pinnedNode, join(made, 'node'))
  return made
}

/**
 * The wheel has ripgrep beside the executable, where the unpacked files do not look for it.
 *
 * @param {string} scratch
 */
function copyRipgrep(scratch) {
  fs.cpSync(`${fs.realpathSync(join(wheelFolder, 'runtime/dsh'))}-rg`, join(scratch, 'bin/rg'))
  return join(scratch, 'bin')
}

/**
 * Writes out the files that `pkg` packed into a Node executable.
 *
 * @param {string} executable
 * @param {string} folder
 */
function unpackExecutable(executable, folder) {
  const bytes = fs.readFileSync(executable)
  /** Node stores an asset's name and then its content, each after its length in 64 bits. */
  const asset = (/** @type {string} */ name) => {
    const label = Buffer.concat([Buffer.alloc(8), Buffer.from(name)])
    label.writeBigUInt64LE(BigInt(name.length))
    const at = bytes.indexOf(label) + label.length
    return bytes.subarray(at + 8, at + 8 + Number(bytes.readBigUInt64LE(at)))
  }
  /** @type {{ entrypoint: string, offsets: Record<string, [number, number]> }} */
  const { entrypoint, offsets } = JSON.parse(asset('__pkg_manifest__').toString())
  const archive = asset('__pkg_archive__')
  const top = posix.dirname(entrypoint).replace(/^\/snapshot/, '')
  for (const [name, [offset, size]] of Object.entries(offsets)) {
    const path = posix.relative(top, name)
    if (path.startsWith('..')) continue
    fs.mkdirSync(dirname(join(folder, path)), { recursive: true })
    fs.writeFileSync(join(folder, path), archive.subarray(offset, offset + size))
  }
}

/**
 * From Debian or conda-forge, without root, and off the PATH so that the older DSH goes on using Landlock.
 *
 * @param {string} scratch
 */
function fetchBwrap(scratch) {
  const fromDebian = 'apt-get download --quiet=2 bubblewrap && dpkg-deb --extract bubblewrap_*.deb .'
  const fetched =
    succeeds(scratch, 'sh', '-c', fromDebian) ||
    succeeds(scratch, 'micromamba', 'create', '--yes', '--prefix', join(scratch, 'usr'), '--channel=conda-forge', 'bubblewrap')
  return fetched ? join(scratch, 'usr') : undefined
}
