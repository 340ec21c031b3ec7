import { execFileSync, spawnSync } from 'node:child_process'
import { cpSync, existsSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { repository } from '../harness/pinned.js'

/** The machine's own Node, which may be older than DSH's. The library and the CLI must work on it. */
export const usersNode = process.env.npm_node_execpath ?? process.execPath

/** Runs a program to its end, and gives `{ status, stdout, stderr }`. */
export function run(program, args, options) {
  const { error, status, stdout, stderr } = spawnSync(program, args, {
    encoding: 'utf8',
    maxBuffer: 2 ** 26,
    ...options,
  })
  if (error) throw error
  return { status, stdout, stderr }
}

/** Packs the checkout with the addon that is already built, and gives the tarball's path. */
export function pack(scratch) {
  const args = ['pack', '--silent', '--ignore-scripts', '--pack-destination', scratch.root]
  const output = execFileSync('npm', args, { cwd: repository, encoding: 'utf8' })
  return join(scratch.root, output.trim().split('\n').at(-1))
}

/** Commits the tracked files as they are now, uncommitted edits included, to a new repository, and gives its URL. */
export function gitSnapshot(scratch) {
  const snapshot = scratch.project()
  const tracked = execFileSync('git', ['ls-files', '-z'], { cwd: repository, encoding: 'utf8' }).split('\0')
  for (const file of tracked.filter((file) => file !== '' && existsSync(join(repository, file)))) {
    cpSync(join(repository, file), join(snapshot.path, file))
  }
  snapshot.git('add', '.')
  snapshot.git('commit', '--quiet', '--message=Snapshot')
  snapshot.git('push', '--quiet')
  return `git+${pathToFileURL(snapshot.remote)}`
}
