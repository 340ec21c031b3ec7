// Puts `dsh-warrant` on the PATH: a link into a profile, or on Windows a batch file, as a link needs privileges there.
import { existsSync, lstatSync, mkdirSync, readFileSync, readlinkSync, rmSync, symlinkSync } from 'node:fs'
import { homedir } from 'node:os'
import { delimiter, dirname, join, relative, resolve, sep } from 'node:path'
import { PACKAGE } from '../doctor/profile.js'
import { readText, textChange } from './change.js'

/** @import { Profile } from '../doctor/profile.js' */
/** @import { Change, Step } from './change.js' */

const isWindows = process.platform === 'win32'
const NAME = isWindows ? `${PACKAGE}.cmd` : PACKAGE
const ENTRY = 'npm/cli/bin.js'

/**
 * @param {string} dshHome
 * @param {Profile[]} profiles those that have the plugin
 * @returns {Step[]}
 */
export function addCommand(dshHome, profiles) {
  const targets = profiles.map(({ bundles }) => join(String(bundles.get(PACKAGE)), ENTRY))
  if (targets[0] === undefined) return []
  const folders = userFolders()
  const folder = folders.find(isOnPath) ?? folders[0]
  const file = join(folder, NAME)
  const target = targetOf(file)

  /** @type {Step} */
  const step = { title: 'Put the command on the PATH', changes: [], notes: [], failures: [] }
  if (existsSync(file) && !isOurs(target, dshHome)) {
    step.notes.push(`${file} is there already, and is left as it is.`)
  } else if (!targets.some((it) => it === target)) {
    step.changes.push(...(isWindows ? writeBatchFile(file, targets[0]) : [link(file, target, targets[0])]))
  }
  if (!isOnPath(folder)) {
    const how = isWindows
      ? 'Add it to Path under "Edit environment variables for your account".'
      : `Add this line to your shell's start-up file: export PATH="$HOME/.local/bin:$PATH"`
    step.notes.push(`${folder} is not on your PATH. ${how}`)
  }
  return [step]
}

/**
 * @param {string} dshHome
 * @returns {Step[]}
 */
export function removeCommand(dshHome) {
  const changes = userFolders()
    .map((folder) => join(folder, NAME))
    .filter((file) => isOurs(targetOf(file), dshHome))
    .map((file) => ({ file, lines: [`- a link to ${targetOf(file)}`], apply: () => rmSync(file) }))
  return [{ title: 'Take the command off the PATH', changes, notes: [], failures: [] }]
}

/**
 * Where a user's own commands go, best first.
 * @returns {[string, ...string[]]}
 */
function userFolders() {
  const others = isWindows ? ['AppData/Roaming/npm', 'AppData/Local/Microsoft/WindowsApps'] : ['bin']
  return [join(homedir(), '.local/bin'), ...others.map((folder) => join(homedir(), folder))]
}

/** @param {string} folder */
function isOnPath(folder) {
  return (process.env.PATH ?? '').split(delimiter).some((entry) => entry !== '' && relative(entry, folder) === '')
}

/**
 * A link that was made by hand, to a profile's `node_modules/.bin`, counts too.
 * @param {string | undefined} target
 * @param {string} dshHome
 */
const isOurs = (target, dshHome) => target?.startsWith(join(dshHome, 'profiles') + sep)

/**
 * @param {string} file
 * @returns {string | undefined} what the link or the batch file starts
 */
function targetOf(file) {
  const status = lstatSync(file, { throwIfNoEntry: false })
  if (status?.isSymbolicLink()) return resolve(dirname(file), readlinkSync(file))
  const started = status?.isFile() && isWindows && /^@node "(?:%~dp0)?(.+)" %\*\r\n$/.exec(readFileSync(file, 'utf8'))?.[1]
  return started ? resolve(dirname(file), started.replaceAll('%%', '%')) : undefined
}

/**
 * @param {string} file
 * @param {string | undefined} before
 * @param {string} target
 * @returns {Change}
 */
function link(file, before, target) {
  const apply = () => {
    mkdirSync(dirname(file), { recursive: true })
    if (before) rmSync(file)
    symlinkSync(target, file)
  }
  return { file, lines: [...(before ? [`- a link to ${before}`] : []), `+ a link to ${target}`], apply }
}

/**
 * The path is relative where it can be, since cmd does not read the file as UTF-8, and a user's name may need that.
 * @param {string} file
 * @param {string} target
 */
function writeBatchFile(file, target) {
  const path = relative(dirname(file), target)
  const text = `@node "${path === target ? '' : '%~dp0'}${path.replaceAll('%', '%%')}" %*\r\n`
  return textChange(file, readText(file), text)
}
