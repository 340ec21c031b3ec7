// The plugin's own rows, after every patch.
import { homedir } from 'node:os'
import { messageOf } from '../../host/process.js'
import { Expression } from './files.js'
import { problem, warning } from './finding.js'
import { isOld } from './leftovers.js'
import { authorOf, isBundled, PACKAGE, packageOf, patchInstead, rowOf } from './profile.js'

/** @import { Finding, Native } from './finding.js' */
/** @import { Profile, Row } from './profile.js' */

const AWAITED_SERVICES = ['warrantReady', 'warrantTasksReady']

/**
 * What the engine asks of a row's config beyond its schema, by the row's name. Each throws, and none writes.
 * @type {Record<string, (config: any, native: NonNullable<Native>) => unknown>}
 */
const ENGINE_CHECKS = {
  warrant: ({ askTimeoutMs, notify, auditMaxDays }, { Engine }) =>
    new Engine(homedir(), homedir(), undefined, true).configureAway({ askTimeoutMs, notify, auditMaxDays }),
  'auto-approve': (config, native) => new native.Assessor(config),
  'governed-workflow': ({ authority = null }, native) => {
    const result = authority === null ? undefined : native.validateAuthority(authority)
    if (result?.ok === false) throw new Error(`authority: ${result.error.message}`)
  },
  'governed-workflow-github': (config, native) => new native.Issue(config),
  'hook-dsh-workspace-approve': (config, native) => native.ExactApprovals.checkConfig(config),
}

/** @param {Row} row */
const isOurs = (row) => packageOf(row) === PACKAGE

/** @param {Row} row */
export const isOff = ({ disabled }) => Boolean(disabled) && !(disabled instanceof Expression)

/**
 * @param {Profile} profile
 * @param {Native} native
 */
export async function checkRows(profile, native) {
  const ours = profile.rows.filter(isOurs)
  const configs = native ? await Promise.all(ours.map((row) => checkConfig(row, native))) : []
  return [
    ...profile.rows.flatMap((row) => checkUnique(row, profile)),
    ...checkSkipped(profile),
    ...ours.filter(isOff).map(switchedOff),
    ...configs.flat(),
    ...checkAgentsWait(profile),
  ]
}

/**
 * @param {Row} row
 * @param {Profile} profile
 */
function checkUnique(row, profile) {
  const { id, from } = row
  // An old plugin's rows are reported as such.
  if (from.bundle === PACKAGE || !isBundled(profile, id) || isOld(row)) return []
  const message = `${authorOf(from)} inserts a second row \`${id}\`, so DSH does not start.`
  return [problem('duplicate-row', message, from.bundle ? 'Remove that bundle.' : patchInstead(row), from.file)]
}

/** @param {Profile} profile */
function checkSkipped({ skipped }) {
  return skipped.filter(({ row }) => isOurs(row)).map(({ patch, row, from }) => {
    const message = `DSH skips the patch of \`${row.id}\`, because it names ${patch.name}.`
    const fix = `Delete its \`name\` line, or make it \`${row.name}\`.`
    return problem(isOld(patch) ? 'old-name' : 'wrong-name', message, fix, from.file)
  })
}

/** @param {Row} row */
function switchedOff({ id, setBy, from }) {
  const [fix, { file }] = [`Remove \`disabled\` from \`${id}\`.`, setBy.disabled ?? from]
  return id === 'warrant'
    ? problem('root-off', 'The `warrant` row is switched off, so no call is checked and no rule or task holds.', fix, file)
    : warning('row-off', `The \`${id}\` row is switched off.`, fix, file)
}

/**
 * @param {Row} row
 * @param {NonNullable<Native>} native
 * @returns {Promise<Finding[]>}
 */
async function checkConfig(row, native) {
  const { id, name = '', config, setBy, from } = row
  if (isOff(row)) return []
  const plugin = await import(name).then((module) => module.default, () => undefined)
  if (typeof plugin?.apply !== 'function') {
    return [problem('no-such-row', `${name} is not a row.`, 'Use a name that docs/configuration.md lists.', from.file)]
  }
  try {
    if (!hasExpression(config)) validate(plugin, config ?? {}, native)
    return []
  } catch (error) {
    const message = `The config of \`${id}\` is refused: ${messageOf(error)}`
    const { file } = setBy.config ?? from
    return [problem('bad-config', message, 'Mend that key. docs/configuration.md lists them.', file)]
  }
}

/**
 * Throws for a config that the row would refuse when it loads.
 * @param {{ name: string, Config?: any }} plugin
 * @param {Record<string, any>} config
 * @param {NonNullable<Native>} native
 */
function validate({ name, Config }, config, native) {
  const keys = name === 'governed-workflow' ? { authority: true } : Config?.dict
  const unknownKey = keys && Object.keys(config).find((key) => !Object.hasOwn(keys, key))
  if (unknownKey !== undefined) throw new Error(`${unknownKey}: is not a known key`)
  Config?.(config)
  ENGINE_CHECKS[name]?.(config, native)
}

/**
 * @param {unknown} value
 * @param {Set<unknown>} [seen] a YAML alias can lead back to what holds it
 * @returns {boolean}
 */
function hasExpression(value, seen = new Set()) {
  if (typeof value !== 'object' || value === null || seen.has(value)) return false
  seen.add(value)
  return value instanceof Expression || Object.values(value).some((it) => hasExpression(it, seen))
}

/** @param {Profile} profile */
function checkAgentsWait(profile) {
  const { inject, setBy = {} } = rowOf(profile, 'agent-loop') ?? {}
  const names = Array.isArray(inject) ? inject : Object.keys(inject ?? {})
  if (!setBy.inject || AWAITED_SERVICES.every((name) => names.includes(name))) return []
  const message = `${authorOf(setBy.inject)} replaces \`inject\` on \`agent-loop\`, so an agent can start unguarded.`
  const all = [...new Set([...names, ...AWAITED_SERVICES])].join(', ')
  const fix = `End your patch with \`- { id: agent-loop, inject: [${all}] }\`.`
  return [problem('agents-do-not-wait', message, fix, setBy.inject.file)]
}
