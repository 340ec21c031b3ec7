import { readdirSync, readFileSync } from 'node:fs'
import { join, relative } from 'node:path'
import { repository } from '../../harness/pinned.js'
import { run, usersNode } from './package.js'

/** Runs `dsh-warrant undo` as the user would, in a folder. */
export function runUndo(scratch, cwd, args, env = {}) {
  return run(usersNode, [join(repository, 'npm/cli/bin.js'), 'undo', ...args], { cwd, env: { ...scratch.env, ...env } })
}

/** Each file's bytes, without those in `.git`. */
export function filesOf(folder) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile())
  const paths = files.map((file) => relative(folder, join(file.parentPath, file.name))).filter((path) => !path.startsWith('.git/'))
  return Object.fromEntries(paths.map((path) => [path, readFileSync(join(folder, path), 'hex')]))
}
