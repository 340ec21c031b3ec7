// From 0.1.7 DSH no longer reads settings.yaml. It imports the file once, after the first session may have started
// and into one profile only, and renames it. What the file says must hold before that, and in the other profiles.
import { existsSync, readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { contained, dshHome, warn } from './process.js'

/** @import { Context } from './types.js' */

/**
 * The keys of a row's section that DSH has not put into the row, and that the user has not set there since.
 * Call it while the row loads, which is before DSH renames the file.
 * @param {Context} ctx
 * @param {string} id the row's, which is also its section's
 * @returns {() => Record<string, unknown>}
 */
export function notImported(ctx, id) {
  const own = () => [...(ctx.get('loader')?.entries() ?? [])].find(row => row.options.id === id)?.options.config ?? {}
  const ownAtLoad = own()
  const [waiting, imported] = [sectionOf(ctx, 'settings.yaml', id), sectionOf(ctx, 'settings.yaml.imported', id)]
  return () => {
    const now = own()
    const holds = (/** @type {string} */ key) =>
      Object.hasOwn(waiting, key) ? isDeepStrictEqual(now[key], ownAtLoad[key]) : now[key] === undefined
    return Object.fromEntries(Object.entries({ ...imported, ...waiting }).filter(([key]) => holds(key)))
  }
}

/**
 * Whether this is a host that imports the file. It can be told before the `settings` service has loaded.
 * @param {Context} ctx
 */
export function importsSettings(ctx) {
  return [...(ctx.get('loader')?.entries() ?? [])].some(row => row.options.name === '@deepseek-ai/dsh-config-editor')
}

/**
 * Starts new sessions in the file's `permission.defaultPreset`.
 * @param {Context} ctx
 */
export function followDefaultPreset(ctx) {
  if (!importsSettings(ctx)) return
  const legacy = notImported(ctx, 'permission')
  ctx.inject(['permissionPresets'], scope => {
    // Scopes get a proxy of the service, and its own methods read the original.
    const presets = Reflect.get(scope.permissionPresets, Symbol.for('cordis.original')) ?? scope.permissionPresets
    const { defaultSettings: theirs } = presets
    const { defaultPreset: asked } = legacy()
    if (asked === undefined) return
    const isKnown = typeof asked === 'string' && Object.hasOwn(presets.presets ?? {}, asked)
    if (!isKnown || typeof theirs !== 'function') {
      const why = isKnown ? 'this DSH does not take it from there' : 'there is no such preset'
      return warn(ctx, `sessions do not start in ${JSON.stringify(asked)}, the defaultPreset of settings.yaml: ${why}.`)
    }
    // A guard must not be what turns the sandbox off.
    if (presets.presets[asked].sandbox === 'danger-full-access') return
    scope.effect(() => {
      presets.defaultSettings = () => ({ defaultPreset: legacy().defaultPreset ?? theirs().defaultPreset })
      return () => void (presets.defaultSettings = theirs)
    })
  })
}

/**
 * @param {Context} ctx
 * @param {string} name of a file in DSH's home
 * @param {string} id
 * @returns {Record<string, unknown>}
 */
function sectionOf(ctx, name, id) {
  const file = join(dshHome(ctx), name)
  if (!existsSync(file)) return {}
  // Loaded only now, as a program that imports the library has no use for it.
  const { parse } = /** @type {typeof import('yaml')} */ (createRequire(import.meta.url)('yaml'))
  const read = () => {
    const section = parse(readFileSync(file, 'utf8'))?.[id] ?? {}
    if (typeof section !== 'object' || Array.isArray(section)) throw new Error('it holds no keys')
    return section
  }
  return contained(ctx, `the section ${id} of ${file} is not used`, read) ?? {}
}
