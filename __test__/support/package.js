import { execFileSync, spawnSync } from 'node:child_process'
import { cpSync, existsSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs'
import { delimiter, dirname, join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { addonPath } from '../../npm/native/load.js'
import { repository, toolsBin } from '../../harness/pinned.js'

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

/** Commits the tracked files as they are now, uncommitted edits included, to a new project and its remote. */
export function snapshot(scratch) {
  const project = scratch.project()
  const tracked = execFileSync('git', ['ls-files', '-z'], { cwd: repository, encoding: 'utf8' }).split('\0')
  for (const file of tracked.filter((file) => file !== '' && existsSync(join(repository, file)))) {
    cpSync(join(repository, file), join(project.path, file))
  }
  project.git('add', '.')
  project.git('commit', '--quiet', '--message=Snapshot')
  project.git('push', '--quiet')
  return project
}

export const gitUrl = (path) => `git+${pathToFileURL(path)}`

/** Runs the release script of a snapshot, by default on the addon that is already built. */
export function release(scratch, project, addons = dirname(addonPath)) {
  const options = { cwd: project.path, env: scratch.env }
  const result = run(usersNode, ['scripts/release.js', '--addons', addons], options)
  const [, tarball, commit] = /^tarball: +(.+)\nprebuilt: +(\w+)\n$/.exec(result.stdout) ?? []
  return { ...result, tarball, commit }
}

/** Takes Rust off a scratch user's PATH. Cargo may share a folder with git, so the other programs are linked anew. */
export function hideRust(scratch) {
  const links = join(scratch.root, 'bin')
  mkdirSync(links)
  const folders = process.env.PATH.split(delimiter).filter((folder) => existsSync(folder))
  const programs = folders.reverse().flatMap((folder) => readdirSync(folder).map((name) => [name, join(folder, name)]))
  for (const [name, path] of new Map(programs)) {
    if (!/^(cargo|rust)/.test(name)) symlinkSync(path, join(links, name))
  }
  scratch.env.PATH = [toolsBin, links].join(delimiter)
}
