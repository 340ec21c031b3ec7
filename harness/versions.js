// The real versions of DSH that the tests run on, and how each is started.
import { spawnSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { EventMuxApi } from './api/event-mux.js'
import { RemoteApi } from './api/remote.js'
import { bwrapFolder, dshScript, pinnedNode, wheelFolder } from './pinned.js'

/**
 * @typedef {object} Version
 * @property {string} name
 * @property {(profile: string) => string[]} command the program that is `dsh`, with its first arguments
 * @property {string[]} path more folders for its PATH
 * @property {(address: string) => Promise<import('./web.js').Api>} connect takes the address that DSH Web prints
 * @property {string} codeMode the agent preset in which the model writes programs
 * @property {string} welcomeNotice until the settings name it as seen, it covers the page
 * @property {() => string | undefined} obstacle why it cannot run on this machine
 */

const UNPACKED_SCRIPT = 'unpacked/node_modules/@deepseek-ai/dsh/lib/bin.js'
const bwrapBin = join(bwrapFolder, 'bin')

/** @type {Version} */
export const DSH_0_1 = {
  name: '0.1.0-rc.8',
  command: () => [pinnedNode, dshScript],
  // Our bwrap is left off the PATH, so this DSH uses Landlock unless the machine has a bwrap of its own.
  path: [],
  connect: async (address) => new EventMuxApi(address),
  codeMode: 'code',
  welcomeNotice: '2026-08-13.1',
  obstacle: () => undefined,
}

/** @type {Version} */
export const DSH_0_2 = {
  name: '0.2.1',
  // The executable cannot serve the page, so that runs from the files that were packed in it.
  command: (profile) =>
    (profile === 'web' ? ['node', UNPACKED_SCRIPT] : ['runtime/dsh']).map((file) => join(wheelFolder, file)),
  path: [bwrapBin],
  connect: RemoteApi.logIn,
  codeMode: 'ptc',
  welcomeNotice: '2026-09-28.1',
  obstacle() {
    if (!existsSync(wheelFolder)) return 'it could not be fetched, which takes Python 3.10 with pip'
    return process.platform !== 'linux' || bwrapRuns() ? undefined : 'its only sandbox is bwrap, which does not run here'
  },
}

/** @type {Version} */
export const DSH_0_1_ON_BWRAP = {
  ...DSH_0_1,
  name: '0.1.0-rc.8-bwrap',
  path: [bwrapBin],
  obstacle: () => (bwrapRuns() ? undefined : 'bwrap does not run here'),
}

export const VERSIONS = [DSH_0_1, DSH_0_1_ON_BWRAP, DSH_0_2]

/** Jest runs each end-to-end file once for each version, and names that in this global. */
export const versionUnderTest = VERSIONS.find(({ name }) => name === Reflect.get(globalThis, 'DSH_VERSION')) ?? DSH_0_1

/** Containers often forbid the namespaces that it needs. */
export function bwrapRuns() {
  const env = { PATH: [bwrapBin, process.env.PATH].join(delimiter) }
  const isolation = ['--ro-bind', '/', '/', '--dev', '/dev', '--unshare-pid', '--proc', '/proc']
  return spawnSync('bwrap', [...isolation, 'true'], { env }).status === 0
}
