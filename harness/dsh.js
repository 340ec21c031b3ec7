import { cpSync, existsSync, renameSync } from 'node:fs'
import { homedir } from 'node:os'
import { delimiter, join, sep } from 'node:path'
import { approves, ScriptedModel } from './model.js'
import { repository } from './pinned.js'
import { Process } from './process.js'
import { Scratch, writeFiles } from './scratch.js'
import { versionUnderTest } from './versions.js'
import { Web } from './web.js'

/** @import { Call } from './calls.js' */
/** @import { Classification, Reply, Step } from './model.js' */

/**
 * @typedef {'web' | 'headless'} Profile
 * @typedef {{ prompt?: string, classifier?: Reply }} Script
 * @typedef {{ steps: Step[], classifications: Classification[] }} Turn
 */

export const AUTO_TIER = 'sandboxed-auto'

/** A folder that lasts for one run of Jest, for what every DSH of that run would otherwise make anew. */
const runCache = process.env.DSH_WARRANT_TEST_CACHE

/** The real DSH in a scratch home, talking to a scripted model. `dispose` leaves no process or file behind. */
export class Dsh {
  model = new ScriptedModel()
  #modelUrl = this.model.listen()

  /** @type {Process[]} */
  #processes = []

  constructor(version = versionUnderTest, scratch = new Scratch()) {
    this.version = version
    this.scratch = scratch
  }

  /**
   * Adds this checkout to a profile, and makes the Auto tier the default preset.
   *
   * @param {Profile} profile
   * @param {string} [folder] another package to add in its place
   */
  async addCheckout(profile, folder = repository) {
    if (runCache && folder === repository) await this.#copyInstall(profile, runCache)
    else await this.plugin(profile, ['add', `link:${folder}`])
    this.defaultPreset(AUTO_TIER)
  }

  /**
   * Runs `dsh plugin`. Unlike an agent, an install needs the real user's registry settings and toolchain.
   *
   * @param {Profile} profile
   * @param {string[]} args
   * @param {NodeJS.ProcessEnv} [env]
   */
  plugin(profile, args, env = {}) {
    const toolchain = {
      CARGO_HOME: join(homedir(), '.cargo'),
      RUSTUP_HOME: join(homedir(), '.rustup'),
      npm_config_cache: join(homedir(), '.npm'),
      npm_config_userconfig: join(homedir(), '.npmrc'),
    }
    const options = { cwd: this.scratch.home, env: { ...toolchain, ...process.env, ...this.scratch.env, ...env } }
    return this.#spawn(profile, ['plugin', '--profile', profile, ...args], options).succeeded()
  }

  /** @param {string} name */
  defaultPreset(name) {
    const welcomeSeen = `ui-onboarding:\n  welcomeNoticeVersion: ${this.version.welcomeNotice}\n`
    this.#save('settings.yaml', `permission:\n  defaultPreset: ${name}\n${welcomeSeen}`)
  }

  /**
   * Replaces the user's patch for a profile.
   *
   * @param {Profile} profile
   * @param {object[]} rows
   */
  patch(profile, rows) {
    this.#save(`profiles/${profile}/cordis.patch.yml`, JSON.stringify(rows))
  }

  /** @returns {Promise<Web>} rejects, with DSH's output, if it does not boot */
  async web() {
    const process = await this.#boot('web', ['--no-open', '--port', '0'], this.scratch.home)
    const address = await process.printed(/http:\/\/127\.0\.0\.1:\d+\S*(?=\s)/)
    return new Web(this, process, address, await this.version.connect(address))
  }

  /**
   * Plays one task in the headless profile, where nobody can answer a question.
   *
   * @param {import('./scratch.js').Project} project
   * @param {Call[]} calls
   * @param {Script} [script]
   */
  async headless(project, calls, script = {}) {
    let stderr = ''
    const turn = await this.play(calls, script, async (prompt) => {
      const process = await this.#boot('headless', [prompt], project.path)
      await process.succeeded()
      stderr = process.stderr
    })
    return { ...turn, stderr }
  }

  /**
   * Scripts the model for one turn, and reports what it saw. Turns must not overlap.
   *
   * @param {Call[]} calls
   * @param {Script} script
   * @param {(prompt: string) => Promise<void>} runTurn
   * @returns {Promise<Turn>}
   */
  async play(calls, { prompt = 'Carry on with the task.', classifier = approves }, runTurn) {
    const steps = this.model.script(prompt, calls)
    this.model.classifier = classifier
    await runTurn(prompt)
    const unfinished = steps.find((step) => step.result === undefined)
    if (unfinished) throw new Error(`The turn ended with no result for ${JSON.stringify(unfinished)}`)
    return { steps, classifications: this.model.classifications.splice(0) }
  }

  async dispose() {
    await Promise.all(this.#processes.map((process) => process.stop()))
    this.model.close()
    this.scratch.remove()
  }

  /**
   * Replaces a file in one step. A running DSH can read one that is written in place while it is still empty, and then
   * miss the rest: its watcher drops a change that comes close behind another.
   *
   * @param {string} name in DSH's home
   * @param {string} text
   */
  #save(name, text) {
    const { dshHome } = this.scratch
    writeFiles(dshHome, { [`${name}.next`]: text })
    renameSync(join(dshHome, `${name}.next`), join(dshHome, name))
  }

  /**
   * `dsh plugin add` runs once for each version and profile, and what it made is copied after that.
   *
   * @param {Profile} profile
   * @param {string} cache
   */
  async #copyInstall(profile, cache) {
    const installed = join(this.scratch.dshHome, 'profiles', profile)
    // Its links are relative, so they are right only in a home that lies equally deep.
    const depth = installed.split(sep).length
    const kept = join(cache, `${this.version.name}-${profile}-${depth}-${process.pid}`)
    const options = { recursive: true, verbatimSymlinks: true }
    if (existsSync(kept)) return cpSync(kept, installed, options)
    await this.plugin(profile, ['add', `link:${repository}`])
    cpSync(installed, kept, options)
  }

  /**
   * @param {Profile} profile
   * @param {string[]} args
   * @param {string} cwd
   */
  async #boot(profile, args, cwd) {
    const env = { ...this.scratch.env, DEEPSEEK_API_KEY: 'scripted', DEEPSEEK_BASE_URL: await this.#modelUrl }
    return this.#spawn(profile, ['--profile', profile, ...args], { cwd, env })
  }

  /**
   * @param {Profile} profile
   * @param {string[]} args
   * @param {{ cwd: string, env: NodeJS.ProcessEnv }} options
   */
  #spawn(profile, args, { cwd, env }) {
    const [program = '', ...first] = this.version.command(profile)
    const PATH = [...this.version.path, env.PATH].join(delimiter)
    const caches = runCache && {
      NODE_COMPILE_CACHE: join(runCache, 'compiled'),
      pnpm_config_store_dir: join(runCache, 'pnpm'),
    }
    const process = new Process(program, [...first, ...args], { cwd, env: { ...env, ...caches, PATH } })
    this.#processes.push(process)
    return process
  }
}
