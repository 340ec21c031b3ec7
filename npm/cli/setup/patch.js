// The `permission` row in a user's patch. A patch replaces a row's whole config, so a default needs the whole table.
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { isDeepStrictEqual } from 'node:util'
import { isMap, isSeq } from 'yaml'
import { readPatches } from '../doctor/files.js'
import { PACKAGE, PATCH_FILE, rowOf } from '../doctor/profile.js'
import { AUTO_TIER } from '../doctor/table.js'
import { editYaml, remove } from './yaml-file.js'

/** @import { Document, YAMLMap, YAMLSeq } from 'yaml' */
/** @import { Profile } from '../doctor/profile.js' */

const THIS_COPY = fileURLToPath(new URL('../../..', import.meta.url))

/** What DSH needs in the table to start with no default. */
const USUAL_PRESET = { sandbox: 'workspace-write', approval: 'ask' }

/**
 * @param {string} file the patch that has the last word on the row's config, or is to have it
 * @param {Profile} profile
 * @param {string} tier
 */
export function addTier(file, profile, tier) {
  const own = ownTable(profile)
  const inherited = bundleConfigs(profile).at(-1)
  return editYaml(file, (document) => {
    if (!isSeq(document.contents)) document.contents = document.createNode([])
    const entries = /** @type {YAMLSeq} */ (document.contents)
    const node = (/** @type {unknown} */ value) => document.createNode(value, { aliasDuplicateObjects: false })
    if (permissionEntries(document, profile).length === 0) {
      entries.flow = false
      entries.add(node({ id: 'permission', config: inherited }))
    }

    const config = mappingAt(permissionEntries(document, profile).at(-1), 'config', file)
    if (!config.has('presets')) config.set('presets', node(inherited.presets ?? own))
    const presets = mappingAt(config, 'presets', file)
    if (tier === AUTO_TIER && !presets.has(tier)) presets.set(tier, node(own[tier]))
    if (!presets.has(tier)) throw new Error(`${file}: \`presetName\` is \`${tier}\`, and the table has no such preset`)
    config.set('defaultPreset', tier)
  })
}

/**
 * Also finds the table that DSH copied here when it imported settings.yaml, or when a default was chosen on its page.
 * @param {string} file
 * @param {Profile} profile
 * @param {import('./record.js').Replacement} replaced
 */
export function removeTier(file, profile, { now, was }) {
  const tables = [ownTable(profile), ...bundleConfigs(profile).map((config) => config?.presets)].map(withoutTier)
  return editYaml(file, (document) => {
    for (const entry of permissionEntries(document, profile)) {
      const found = entry.get('config', true)
      const { presets, defaultPreset } = entry.toJS(document).config ?? {}
      const isDefault = [AUTO_TIER, now].includes(defaultPreset)
      if (!found || (!isDefault && !presets?.[AUTO_TIER])) continue

      const config = mappingAt(entry, 'config', file)
      if (presets?.[AUTO_TIER]) remove(mappingAt(config, 'presets', file), AUTO_TIER)
      if (isDefault && was !== undefined) config.set('defaultPreset', was)
      else if (isDefault) remove(config, 'defaultPreset')
      if (config.has('defaultPreset')) continue

      const left = withoutTier(presets)
      if (!presets || tables.some((table) => isDeepStrictEqual(table, left))) removeConfig(document, entry)
      else if (!Object.values(left).some(isUsual)) {
        mappingAt(config, 'presets', file).set('workspace-write', document.createNode(USUAL_PRESET))
      }
    }
  })
}

/** @param {any} preset */
const isUsual = (preset) => preset?.sandbox === USUAL_PRESET.sandbox && preset.approval === USUAL_PRESET.approval

/**
 * @param {Document} document
 * @param {YAMLMap} entry
 */
function removeConfig(document, entry) {
  const entries = /** @type {YAMLSeq} */ (document.contents)
  const saysMore = entry.items.some(({ key }) => !['id', 'name', 'config'].includes(String(key)))
  if (saysMore) remove(entry, 'config')
  else remove(entries, entries.items.indexOf(entry))
}

/**
 * The entries that set the row's config. DSH skips one that gives the row another name.
 * @param {Document} document
 * @param {Profile} profile
 */
function permissionEntries({ contents }, profile) {
  const names = [undefined, rowOf(profile, 'permission')?.name]
  return (isSeq(contents) ? contents.items : [])
    .filter((entry) => isMap(entry))
    .filter((entry) => entry.get('id') === 'permission' && entry.has('config') && !entry.has('insert'))
    .filter((entry) => names.some((name) => name === entry.get('name')))
}

/**
 * @param {YAMLMap | undefined} parent
 * @param {string} key
 * @param {string} file
 */
function mappingAt(parent, key, file) {
  const mapping = parent?.get(key)
  if (isMap(mapping)) return mapping
  throw new Error(`${file}: \`${key}\` of the \`permission\` row is not written out as a mapping. Edit it by hand`)
}

/** @param {string} file */
const configsIn = (file) => readPatches(file).flatMap(({ id, config }) => (id === 'permission' && config ? [config] : []))

/** @param {Profile} profile */
const bundleConfigs = ({ layers }) => layers.flatMap(({ bundle, file }) => (bundle ? configsIn(file) : []))

/** @param {Profile} profile */
const ownTable = ({ bundles }) => configsIn(join(bundles.get(PACKAGE) ?? THIS_COPY, PATCH_FILE)).at(-1).presets

/** @param {object | undefined} table */
const withoutTier = (table) => Object.fromEntries(Object.entries(table ?? {}).filter(([name]) => name !== AUTO_TIER))
