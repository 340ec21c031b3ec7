// Makes the Auto tier the preset that new sessions start in, and takes that back.
import { dirname, join } from 'node:path'
import { messageOf } from '../../host/process.js'
import { Expression } from '../doctor/files.js'
import { PACKAGE, PATCH_FILE, rowOf } from '../doctor/profile.js'
import { isOff } from '../doctor/rows.js'
import { defaultIn, importedFile, importsSettings, settingsFile } from '../doctor/settings.js'
import { AUTO_TIER, hasOthersTier, presetNames, tierOf } from '../doctor/table.js'
import { addTier, removeTier } from './patch.js'
import { SetupRecord } from './record.js'
import { saveDefault } from './settings.js'

/** @import { Profile } from '../doctor/profile.js' */
/** @import { Change, Step } from './change.js' */

/** @param {Profile} profile */
export const hasPlugin = ({ bundles }) => bundles.get(PACKAGE) !== undefined

/**
 * @param {string} dshHome
 * @param {Profile[]} profiles
 * @returns {Step[]}
 */
export function chooseAuto(dshHome, profiles) {
  const record = new SetupRecord(dshHome)
  const cleanUp = newStep('Take the Auto preset out of profiles that do not have the plugin')
  const unguarded = profiles.filter(({ bundles }) => !bundles.has(PACKAGE))
  const guarded = profiles.filter(hasPlugin)
  takeOutOfPatches(cleanUp, record, unguarded, guarded)

  const step = newStep('Make Auto the preset that new sessions start in')
  const settings = settingsFile(dshHome)
  const saved = defaultIn(settings)
  // Use settings.yaml if DSH still reads it and all profiles name the Auto tier alike. Otherwise patch each profile.
  const [tier, ...otherTiers] = new Set(guarded.map(tierOf))
  const shared = importsSettings(dshHome) || otherTiers.length > 0 ? undefined : tier

  for (const profile of guarded) {
    attempt(step, () => patchProfile(step, record, profile, shared, unguarded))
  }
  // A default left in settings.yaml would overrule the patches, or be imported into a profile without that preset.
  if (step.failures.length === 0 && (guarded.length > 0 || saved === AUTO_TIER)) {
    attempt(guarded.length > 0 ? step : cleanUp, () => saveDefault(settings, shared))
    record.note(settings, ifOffered(saved, guarded), shared)
    if (saved !== undefined && saved !== shared && saved !== AUTO_TIER) {
      step.notes.push(...unguarded.map(({ name }) => `The profile ${name} has no dsh-warrant, and loses that default too.`))
    }
  }
  // The record of the old defaults is written first, so that `--remove` can always restore them.
  if (step.changes.length > 0) step.changes.unshift(...record.changes())
  return [step, cleanUp]
}

/**
 * @param {Step} step
 * @param {SetupRecord} record
 * @param {Profile} profile
 * @param {string | undefined} shared the default that settings.yaml gives every profile
 * @param {Profile[]} unguarded
 */
function patchProfile(step, record, profile, shared, unguarded) {
  const [permission, tierRow, tier] = [rowOf(profile, 'permission'), rowOf(profile, 'auto-approve'), tierOf(profile)]
  const was = permission?.config?.defaultPreset
  const refusal = (/** @type {string} */ cause) => new Error(`The profile ${profile.name} is left as it is: ${cause}`)
  if (!permission || !tierRow || isOff(permission) || isOff(tierRow)) {
    throw refusal('its `permission` or `auto-approve` row is switched off')
  }
  if (!tier || was instanceof Expression) throw refusal('a `!!js` value chooses its preset')
  if (presetNames(profile)?.includes(tier) && (was ?? shared) === tier) return []

  const last = permission.setBy.config
  const file = last && !last.bundle ? last.file : join(dirname(profile.manifest), PATCH_FILE)
  const other = unguarded.find((it) => userPatches(it).includes(file))
  if (other) throw refusal(`${file} sets its presets, and those of ${other.name}, which has no dsh-warrant`)
  if (step.changes.some((change) => change.file === file)) return []
  const changes = addTier(file, profile, tier)
  record.note(file, last?.bundle ? undefined : ifOffered(was, [profile]), tier)
  return changes
}

/**
 * @param {string} dshHome
 * @param {Profile[]} profiles
 * @returns {Step[]}
 */
export function takeAutoBack(dshHome, profiles) {
  const record = new SetupRecord(dshHome)
  const step = newStep("Take the Auto preset out of DSH's settings and patches")
  takeOutOfPatches(step, record, profiles, [])

  const settings = settingsFile(dshHome)
  const [{ now, was }, saved] = [record.of(settings), defaultIn(settings)]
  attempt(step, () => {
    // If the user has chosen another default since `setup`, it stays.
    const changes = saved === now || saved === AUTO_TIER ? saveDefault(settings, was) : []
    record.forget(settings)
    return changes
  })
  // The plugin reads the default there too.
  const imported = importedFile(dshHome)
  if (defaultIn(imported) === AUTO_TIER) attempt(step, () => saveDefault(imported, was))
  step.changes.push(...record.changes())
  return [step]
}

/**
 * @param {Step} step
 * @param {SetupRecord} record
 * @param {Profile[]} profiles
 * @param {Profile[]} spared the patch in DSH's home is theirs too
 */
function takeOutOfPatches(step, record, profiles, spared) {
  const seen = new Set(spared.flatMap(userPatches))
  for (const profile of profiles.filter((it) => !hasOthersTier(it))) {
    for (const file of userPatches(profile).filter((it) => !seen.has(it))) {
      seen.add(file)
      attempt(step, () => {
        const changes = removeTier(file, profile, record.of(file))
        if (spared.length === 0) record.forget(file)
        return changes
      })
    }
  }
}

/**
 * A misspelt default is not worth putting back: DSH may not start with it.
 * @param {unknown} preset
 * @param {Profile[]} profiles
 */
const ifOffered = (preset, profiles) => profiles.flatMap((it) => presetNames(it) ?? []).find((name) => name === preset)

/** @param {Profile} profile */
const userPatches = ({ layers }) => layers.filter(({ bundle }) => !bundle).map(({ file }) => file)

/** @type {(title: string) => Step} */
const newStep = (title) => ({ title, changes: [], notes: [], failures: [] })

/**
 * A file that cannot be edited does not hold up the others.
 * @param {Step} step
 * @param {() => Change[]} plan
 */
function attempt(step, plan) {
  try {
    step.changes.push(...plan())
  } catch (error) {
    step.failures.push(messageOf(error))
  }
}
