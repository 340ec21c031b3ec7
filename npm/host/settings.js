// A row's keys that the user can change in DSH's settings while the row stays loaded. Until 0.1.7 they are a section
// of settings.yaml, laid over the row's config. From then on DSH edits the row's config in place.
import z from '@deepseek-ai/schemastery'
import { importsSettings, notImported } from './legacy-settings.js'
import { contained } from './process.js'

/** @import { Context } from './types.js' */

/**
 * @template Values
 * @param {string} section its name in settings.yaml: lower-case letters, digits and hyphens
 * @param {Record<string, z>} fields
 */
export function liveSettings(section, fields) {
  return {
    /** The row's `Config`. Each field arrives as `{ get() }`, so read them through `follow`. */
    Config: z.object(mapValues(fields, field => field.volatile())),

    /**
     * Tells `listener` every value, now and after each change. What it throws now fails the row; later, it is logged.
     * @param {Context} ctx
     * @param {Record<string, unknown> | undefined} config as the row got it
     * @param {(values: Values) => void} listener
     */
    follow(ctx, config, listener) {
      const own = () => mapValues(config ?? {}, value => (isReference(value) ? value.get() : value))
      let read = own
      const tell = () => listener(/** @type {Values} */ (read()))
      const changed = () => contained(ctx, `the settings of ${section} were not applied`, tell)
      tell()
      if (importsSettings(ctx)) {
        const legacy = notImported(ctx, section)
        read = () => ({ ...own(), ...legacy() })
        if (Object.keys(legacy()).length > 0) changed()
      }
      ctx.on('loader/volatile-update', changed)
      ctx.inject(['settings'], ({ settings }) =>
        contained(ctx, `the section ${section} of settings.yaml is not used`, () => {
          // The values are frozen, and the schema of a dict or a list writes to the one that it checks.
          const stored = settings.register?.(section, z.object(fields), { base: structuredClone(own()) })
          if (!stored) return
          read = stored.get
          stored.watch(changed)
          changed()
        }),
      )
    },
  }
}

/**
 * @param {unknown} value
 * @returns {value is { get(): unknown }}
 */
function isReference(value) {
  return typeof Object(value).get === 'function'
}

/**
 * @template From, To
 * @param {Record<string, From>} object
 * @param {(value: From) => To} change
 */
function mapValues(object, change) {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value)]))
}
