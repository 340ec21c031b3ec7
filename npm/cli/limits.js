// The limits that the user has set: the rules files, and what DSH's config adds to them.
import { homedir } from 'node:os'
import { resolve } from 'node:path'
import { Expression, isMapping, readSettings, Unreadable } from './doctor/files.js'
import { PACKAGE, profileNames, readProfile, rowOf } from './doctor/profile.js'
import { isOff } from './doctor/rows.js'
import * as dshFiles from './doctor/settings.js'

/**
 * @typedef {object} ProtectSource A file that configures the row which has `protect`.
 * @property {'settings' | 'patch' | 'unreadable'} kind
 * @property {string} file
 * @property {string[]} globs
 * @property {string} [problem]
 */

const ROW = 'hook-dsh-workspace-approve'

/**
 * The command being checked could run in any profile, so a path counts as protected if any profile protects it.
 * @param {typeof import('../native/index.js')} native
 * @param {string} dshHome
 * @param {string} workspace
 */
export function readLimits(native, dshHome, workspace) {
  /** @type {ProtectSource[]} */
  const sources = []
  /** @type {<T>(read: () => T) => T[]} */
  const readable = (read) => {
    try {
      return [read()]
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error
      const { file = dshHome, message } = error.finding
      sources.push({ kind: 'unreadable', file, globs: [], problem: message })
      return []
    }
  }
  const [settingsFile, importedFile] = [dshFiles.settingsFile(dshHome), dshFiles.importedFile(dshHome)]
  const [settings = {}] = readable(() => readSettings(settingsFile))
  const profiles = profileNames(dshHome).flatMap((name) => readable(() => readProfile(dshHome, name)))
  const guarded = profiles.filter(({ bundles }) => bundles.has(PACKAGE))
  const relaxed = guarded.flatMap((profile) => rowOf(profile, 'auto-approve')?.config?.relaxedRules ?? []).map(String)
  const rules = new native.WorkspaceRules(homedir(), dshHome, resolve(workspace), relaxed)

  /** @type {(kind: ProtectSource['kind'], file: string, config: any) => void} */
  const add = (kind, file, config) => {
    const problem = rules.protect(config) ?? undefined
    sources.push({ kind, file, globs: [config.protect ?? []].flat().map(String), problem })
  }
  const section = settings[ROW] ?? {}
  const imported = readable(() => readSettings(importedFile))[0]?.[ROW] ?? {}
  const rows = guarded.flatMap((profile) => rowOf(profile, ROW) ?? [])
  if (rows.length === 0 || !rows.every(isOff)) add('settings', settingsFile, section)
  // From 0.1.7 DSH renames the file, and its list still applies in each profile that has none of its own.
  const lacksList = rows.some((row) => !isOff(row) && row.config?.protect === undefined)
  if (lacksList && section.protect === undefined) add('settings', importedFile, imported)
  for (const { config, setBy, from } of rows.filter((row) => !isOff(row) && isMapping(row.config))) {
    // The settings win over the patch, and only DSH can work out an expression.
    const holds = (/** @type {[string, unknown]} */ [key, value]) =>
      !Object.hasOwn(section, key) && ![value].flat().some((it) => it instanceof Expression)
    add('patch', (setBy.config ?? from).file, Object.fromEntries(Object.entries(config).filter(holds)))
  }
  for (const name of misplaced(settings)) {
    const problem = `${name}: \`protect\` is read only in the section \`${ROW}\`, so this protects nothing`
    sources.push({ kind: 'settings', file: settingsFile, globs: [], problem })
  }
  // Profiles can share a file.
  return { rules, protect: [...new Map(sources.map((source) => [JSON.stringify(source), source])).values()] }
}

/** @param {Record<string, any>} settings */
function misplaced(settings) {
  const isMeantForUs = (/** @type {string} */ name) => /warrant|workspace.?ap/i.test(name) && settings[name]?.protect
  return Object.keys(settings).filter((name) => name === 'protect' || (name !== ROW && isMeantForUs(name)))
}
