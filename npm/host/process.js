// The DSH process: its home, its log, its rows and its slash commands.
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'

/** @import { Context, Events, Session } from './types.js' */

/** @param {Context} ctx */
export function dshHome(ctx) {
  return ctx.get('dshHomePath')?.() ?? dshHomeOfEnvironment()
}

/** As DSH reads `DSH_HOME`: blank is unset, and a tilde that no shell has expanded still means the home folder. */
export function dshHomeOfEnvironment() {
  const { DSH_HOME } = process.env
  const path = DSH_HOME?.trim() ? DSH_HOME : '~/.dsh'
  return resolve(/^~($|[/\\])/.test(path) ? join(homedir(), path.slice(2)) : path)
}

/**
 * DSH's logger prints nowhere unless a plugin exports it, so warnings go to standard error too.
 * @param {Context} ctx
 * @param {string} message
 */
export function warn(ctx, message) {
  ctx.logger.warn('%s', message)
  process.stderr.write(`dsh-warrant: ${message}\n`)
}

/**
 * `warn`, for the addon to keep. A closure made beside the engine would hold the engine, which could then never be freed.
 * @param {Context} ctx
 */
export function warnerOf(ctx) {
  return (/** @type {string} */ message) => warn(ctx, message)
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error)
}

/**
 * Runs what reads DSH's objects, whose shapes a later version may change. A failure is logged, and gives undefined.
 * @template T
 * @param {Context} ctx
 * @param {string} consequence
 * @param {() => T} work
 */
export function contained(ctx, consequence, work) {
  try {
    return work()
  } catch (error) {
    warn(ctx, `${consequence}: ${messageOf(error)}`)
    return undefined
  }
}

/**
 * Listens to an event that takes no answer, and never throws into DSH.
 * @template {keyof Events} Name
 * @param {Context} ctx
 * @param {Name} name
 * @param {Events[Name]} listener
 */
export function listen(ctx, name, listener) {
  /** @param {unknown[]} args */
  const safely = (...args) => void contained(ctx, `${name} was not understood`, () => Reflect.apply(listener, null, args))
  ctx.on(name, /** @type {Events[Name]} */ (safely))
}

/**
 * Those of the rows that the profile has switched on, loaded yet or not.
 * @template {{ id: string, name: string }} Row
 * @param {Context} ctx
 * @param {Row[]} rows
 */
export function enabledRows(ctx, rows) {
  const entries = [...(ctx.get('loader')?.entries() ?? [])]
  // `disabled` runs the row's expression, which may search all rows, so it is read last.
  return rows.filter(({ id, name }) => entries.some(it => (it.options.id === id || it.options.name === name) && !it.disabled))
}

/**
 * @param {Context} ctx
 * @param {{ id: string, name: string }} row
 */
export const isRowEnabled = (ctx, row) => enabledRows(ctx, [row]).length > 0

/**
 * Calls `listener` after rows have been edited, disabled or removed. On a reload DSH announces hundreds at once.
 * @param {Context} ctx
 * @param {() => void} listener
 */
export function onRowsChanged(ctx, listener) {
  let isDue = false
  ctx.on('loader/partial-dispose', () => {
    if (isDue) return
    isDue = true
    queueMicrotask(() => {
      isDue = false
      contained(ctx, 'a change of rows was not followed', listener)
    })
  })
}

/**
 * Adds a slash command, in profiles that have them. `run` gets the session's id, and the session.
 * @param {Context} ctx
 * @param {{ name: string, description: string, run(id: string, session: Session): string | Promise<string> }} command
 */
export function registerCommand(ctx, { name, description, run }) {
  ctx.inject(['commands'], ({ commands }) => {
    commands.register?.({
      name,
      description,
      async handler({ agent }) {
        try {
          return { kind: 'success', text: await run(agent.session.id, agent.session) }
        } catch (error) {
          return { kind: 'error', text: messageOf(error) }
        }
      },
    })
  })
}
