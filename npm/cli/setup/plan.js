// All that `setup` would change. Nothing is written here.
import { Unreadable } from '../doctor/files.js'
import { PACKAGE, pluginCommand, profileNames, readProfile } from '../doctor/profile.js'
import { addCommand, removeCommand } from './command.js'
import { chooseAuto, hasPlugin, takeAutoBack } from './default-preset.js'

/** @import { Step } from './change.js' */

/**
 * @param {string} dshHome
 * @param {boolean} isRemoval
 * @returns {Step[]}
 */
export function plan(dshHome, isRemoval) {
  /** @type {Step} */
  const rest = { title: 'Left for you to do', changes: [], notes: [], failures: [] }
  const profiles = profileNames(dshHome).flatMap((name) => {
    try {
      return [readProfile(dshHome, name)]
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error
      rest.failures.push(`The profile ${name} is left as it is. ${error.message}. ${error.finding.fix}`)
      return []
    }
  })
  const guarded = profiles.filter(hasPlugin)

  if (isRemoval) {
    const commands = guarded.map((profile) => pluginCommand(profile, `remove ${PACKAGE}`))
    rest.notes.push(...commands.map((command) => `To remove the plugin itself, run ${command}.`))
    return [...takeAutoBack(dshHome, profiles), ...removeCommand(dshHome), rest]
  }
  if (guarded.length === 0 && rest.failures.length === 0) {
    rest.failures.push(`No profile in ${dshHome} has dsh-warrant. Add it to one, as docs/install.md says`)
  }
  return [...chooseAuto(dshHome, profiles), ...addCommand(dshHome, guarded), rest]
}
