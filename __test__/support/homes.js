// DSH's home as files, for the commands that need no running DSH.
import { mkdirSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { writeFiles } from '../../harness/index.js'
import { repository } from '../../harness/pinned.js'

/** What DSH puts in a new profile, near enough. */
export const EMPTY_PATCH = '# Your patch layer for this dsh profile:\n# a top-level YAML array.\n[]\n'

/** Makes a profile that has this checkout, or with `copy: null` no plugin, and then these bundles, given as their patches. */
export function addProfile(dshHome, name, { copy = repository, bundles = {} } = {}) {
  const folder = join(dshHome, 'profiles', name)
  const names = ['@deepseek-ai/dsh-base', ...(copy ? ['dsh-warrant'] : []), ...Object.keys(bundles)]
  const manifest = JSON.stringify({ dsh: { profile: { bundles: names } } })
  writeFiles(folder, { 'package.json': manifest, 'cordis.patch.yml': EMPTY_PATCH })
  const modules = join(folder, 'node_modules')
  mkdirSync(modules, { recursive: true })
  if (copy) symlinkSync(copy, join(modules, 'dsh-warrant'))
  for (const [name, patch] of Object.entries(bundles).filter(([, patch]) => patch !== null)) {
    writeFiles(join(modules, name), { 'package.json': '{"dsh":{"bundle":{"patch":["./a.yml"]}}}', 'a.yml': patch })
  }
}

/** What `dsh plugin` leaves behind on a DSH that imports settings.yaml. */
export const LATER_DSH = { 'profiles/web/.plugin-manager/logs/pnpm.log': '' }
