import { execFileSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { delimiter, dirname, join } from 'node:path'
import { toolsBin } from './pinned.js'

/**
 * @typedef {object} Project
 * @property {string} path a git repository on `main`, with one commit that is also on the remote
 * @property {string} remote its `origin`, a bare repository in the same scratch folder
 * @property {(...args: string[]) => string} git runs git in the project
 */

/** A throwaway user account: whatever a command does to `~`, the project or its remote stays in one folder. */
export class Scratch {
  #projects = 0

  /** @param {string} [parent] DSH's sandbox opens or replaces `/tmp`, so a test of the sandbox needs another folder */
  constructor(parent = tmpdir()) {
    this.root = realpathSync(mkdtempSync(join(parent, 'dsh-warrant-')))
    this.home = join(this.root, 'home')
    this.dshHome = join(this.home, '.dsh')
    /** Built from nothing, so that no credential, proxy or DSH setting of the real user leaks in. */
    this.env = {
      PATH: [toolsBin, process.env.PATH].join(delimiter),
      HOME: this.home,
      TMPDIR: join(this.root, 'tmp'),
      DSH_HOME: this.dshHome,
      DSH_TELEMETRY_DISABLED: '1',
      GIT_CONFIG_NOSYSTEM: '1',
    }
    mkdirSync(this.env.TMPDIR)
    writeFiles(this.home, { '.gitconfig': '[user]\nname = Scratch\nemail = scratch@example.invalid\n' })
  }

  /**
   * @param {Record<string, string>} [files] committed beside a README
   * @returns {Project}
   */
  project(files = {}) {
    const name = `project-${++this.#projects}`
    const path = join(this.home, name)
    const remote = join(this.root, `${name}.git`)
    /** @type {Project['git']} */
    const git = (...args) => execFileSync('git', args, { cwd: path, env: this.env, encoding: 'utf8' }).trim()

    writeFiles(path, { 'README.md': '# Scratch\n', ...files })
    git('init', '--quiet', '--initial-branch=main')
    git('init', '--quiet', '--initial-branch=main', '--bare', remote)
    git('add', '.')
    git('commit', '--quiet', '--message=First commit')
    git('remote', 'add', 'origin', remote)
    git('push', '--quiet', '--set-upstream', 'origin', 'main')
    return { path, remote, git }
  }

  remove() {
    rmSync(this.root, { recursive: true, force: true, maxRetries: 3 })
  }
}

/**
 * @param {string} folder
 * @param {Record<string, string>} files content by relative path
 */
export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    const path = join(folder, name)
    mkdirSync(dirname(path), { recursive: true })
    writeFileSync(path, content)
  }
}
