// The rows that DSH would load, given a profile's bundles and patches.
import { existsSync, readdirSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { readManifest, readPatches } from './files.js'

/**
 * @typedef {{ file: string, bundle?: string }} Layer A bundle's patch, or one of the user's.
 * @typedef {{ id?: string, name?: string, disabled?: unknown, config?: any, inject?: unknown }} Options
 * @typedef {Options & { from: Layer, setBy: Record<string, Layer> }} Row `setBy` is who patched each key last.
 *
 * @typedef {object} Profile
 * @property {string} name
 * @property {string} manifest the path of its package.json
 * @property {Map<string, string | undefined>} bundles each one's folder, if it is installed
 * @property {Layer[]} layers in the order that DSH applies them
 * @property {Row[]} rows
 * @property {{ patch: Options, row: Row, from: Layer }[]} skipped the patches whose `name` is not their row's
 */

export const PACKAGE = 'dsh-warrant'

export const PATCH_FILE = 'cordis.patch.yml'

/** The rows of DSH's own that we check. Listed here, as a profile that has never started does not have DSH's bundles. */
const HOST_ROWS = [
  { id: 'permission', name: '@deepseek-ai/dsh-permission-presets' },
  { id: 'agent-loop', name: '@deepseek-ai/dsh-agent-loop' },
]

/** @param {string} bundle */
export const isHosts = (bundle) => bundle.startsWith('@deepseek-ai/')

/** @param {string} dshHome */
export function profileNames(dshHome) {
  const folder = join(dshHome, 'profiles')
  const entries = existsSync(folder) ? readdirSync(folder).sort() : []
  return entries.filter((name) => existsSync(join(folder, name, 'package.json')))
}

/**
 * @param {string} dshHome
 * @param {string} name
 * @returns {Profile}
 */
export function readProfile(dshHome, name) {
  const folder = join(dshHome, 'profiles', name)
  const manifest = join(folder, 'package.json')
  const listed = [readManifest(manifest).dsh?.profile?.bundles ?? []].flat().map(String)
  const bundles = new Map(listed.map((bundle) => [bundle, packageFolder(manifest, bundle)]))

  /** @type {Layer[]} */
  const layers = [
    ...[...bundles].flatMap(([bundle, at]) => (at && !isHosts(bundle) ? layersOf(bundle, at) : [])),
    ...[folder, dshHome].map((at) => ({ file: join(at, PATCH_FILE) })).filter(({ file }) => existsSync(file)),
  ]
  const rows = HOST_ROWS.map((row) => ({ ...row, from: { file: manifest }, setBy: {} }))
  const profile = { name, manifest, bundles, layers, rows, skipped: [] }
  for (const layer of layers) for (const patch of readPatches(layer.file)) applyPatch(profile, patch, layer)
  return profile
}

/**
 * @param {Profile} profile
 * @param {string | undefined} id
 */
export const rowOf = ({ rows }, id) => rows.findLast((row) => row.id === id)

/**
 * Whether dsh-warrant's own patch inserts a row with this id.
 * @param {Profile} profile
 * @param {string | undefined} id
 */
export const isBundled = ({ rows }, id) => rows.some((row) => row.id === id && row.from.bundle === PACKAGE)

/** @param {Options} row that the user inserts, though it is there already */
export const patchInstead = ({ id }) => `Replace the \`insert\` with \`- id: ${id}\` and your \`config\`.`

/**
 * `dsh-warrant` of `dsh-warrant/governance`, and `@scope/name` of `@scope/name/row`.
 * @param {Options} row
 */
export const packageOf = ({ name }) => /^(@[^/]+\/)?[^/]*/.exec(String(name))?.[0] ?? ''

/** @param {Layer} layer */
export const authorOf = ({ bundle }) => (bundle ? `The bundle ${bundle}` : 'Your patch')

/**
 * @param {Profile} profile
 * @param {string} words
 */
export const pluginCommand = ({ name }, words) => `\`dsh plugin --profile ${name} ${words}\``

/**
 * @param {string} manifest
 * @param {string} name
 */
function packageFolder(manifest, name) {
  const candidates = (createRequire(manifest).resolve.paths(name) ?? []).map((modules) => join(modules, name))
  return candidates.find((folder) => existsSync(join(folder, 'package.json')))
}

/**
 * From DSH 0.1.7 a bundle may have a list of patches.
 * @param {string} bundle
 * @param {string} folder
 */
function layersOf(bundle, folder) {
  const declared = readManifest(join(folder, 'package.json')).dsh?.bundle?.patch ?? []
  return [declared].flat().map((file) => ({ bundle, file: join(folder, String(file)) }))
}

/**
 * @param {Profile} profile
 * @param {Options & { insert?: Options[] }} patch
 * @param {Layer} from
 */
function applyPatch(profile, patch, from) {
  const { id, name, insert, ...changes } = patch
  if (insert) return void profile.rows.push(...insert.map((row) => ({ ...row, from, setBy: {} })))
  const row = id === undefined ? undefined : rowOf(profile, id)
  if (!row) return
  if (name && name !== row.name) return void profile.skipped.push({ patch, row, from })
  const setBy = { ...row.setBy, ...Object.fromEntries(Object.keys(changes).map((key) => [key, from])) }
  Object.assign(row, changes, { from: row.from, setBy })
}
