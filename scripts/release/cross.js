// Builds the addon for every platform, on Linux, with Zig as the C compiler and the linker.
import { copyFileSync, mkdirSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { addonName, hiderName } from '../../npm/native/load.js'
import { libraryName, targetDirectory } from '../lib/addon.js'
import { fail, outputOf, root, run } from '../lib/run.js'

/**
 * @typedef {object} Target
 * @property {string} triple
 * @property {'linux' | 'darwin' | 'win32'} system
 * @property {string} [glibc] the oldest that it loads with
 */

/** @type {Record<string, Target>} by the loader's name for the platform */
export const TARGETS = {
  'linux-x64': { triple: 'x86_64-unknown-linux-gnu', system: 'linux', glibc: '2.17' },
  'linux-x64-musl': { triple: 'x86_64-unknown-linux-musl', system: 'linux' },
  'linux-arm64': { triple: 'aarch64-unknown-linux-gnu', system: 'linux', glibc: '2.17' },
  'linux-arm64-musl': { triple: 'aarch64-unknown-linux-musl', system: 'linux' },
  'darwin-arm64': { triple: 'aarch64-apple-darwin', system: 'darwin' },
  'darwin-x64': { triple: 'x86_64-apple-darwin', system: 'darwin' },
  'win32-x64': { triple: 'x86_64-pc-windows-gnullvm', system: 'win32' },
}

/** How llvm-objdump lists the table that each system's loader reads, and the line for the function that Node calls. */
const EXPORTS = {
  linux: { flags: ['--dynamic-syms'], entryPoint: /\s\.text\s.*\snapi_register_module_v1$/m },
  darwin: { flags: ['--macho', '--exports-trie'], entryPoint: /^0x\w+\s+_napi_register_module_v1$/m },
  win32: { flags: ['--private-headers'], entryPoint: /^\s+\d+\s+0x\w+\s+napi_register_module_v1$/m },
}

/** @param {string} folder gets an addon for every platform, and loses what it held */
export function buildAddons(folder) {
  rmSync(folder, { recursive: true, force: true })
  mkdirSync(folder, { recursive: true })
  for (const [platform, target] of Object.entries(TARGETS)) {
    const library = join(crossBuild(target, 'warrant-node'), libraryName(target.system))
    checkEntryPoint(library, target)
    copyFileSync(library, join(folder, addonName(platform)))
    if (target.system !== 'linux') continue
    copyFileSync(join(crossBuild(target, 'warrant-hide'), 'warrant-hide'), join(folder, hiderName(platform)))
  }
}

/**
 * @param {Target} target
 * @param {string} crate
 * @returns {string} the folder that holds the result
 */
function crossBuild({ triple, system, glibc }, crate) {
  const output = targetDirectory()
  const target = glibc ? `${triple}.${glibc}` : triple
  // With the standard library compiled too, one toolchain serves every target.
  const flags = ['--locked', '--profile=dist', `--package=${crate}`, '-Zbuild-std=std,panic_unwind']
  const linking = system === 'win32' ? ['--', `-Clink-arg=${join(root, 'scripts/release/exports.def')}`] : []
  run('cargo-zigbuild', ['rustc', ...flags, '--target', target, ...linking], {
    env: {
      ...process.env,
      RUSTC_BOOTSTRAP: '1',
      CARGO_ZIGBUILD_ZIG_COMMAND: join(root, 'scripts/release/zig'),
      LIBNODE_PATH: emptyLibnode(join(output, 'libnode')),
    },
  })
  return join(output, triple, 'dist')
}

/**
 * A library can link and still lack the entry point, which would show only on a user's machine.
 *
 * @param {string} library
 * @param {Target} target
 */
function checkEntryPoint(library, { system }) {
  const { flags, entryPoint } = EXPORTS[system]
  const table = outputOf('llvm-objdump', [...flags, library])
  if (!entryPoint.test(table)) fail(`${library} does not export napi_register_module_v1, so Node could not load it.`)
}

/**
 * napi-build insists on linking libnode for Windows, although the addon looks Node's functions up when it loads.
 *
 * @param {string} folder
 */
function emptyLibnode(folder) {
  mkdirSync(folder, { recursive: true })
  writeFileSync(join(folder, 'libnode.dll'), '')
  writeFileSync(join(folder, 'libnode.a'), '!<arch>\n')
  return folder
}
