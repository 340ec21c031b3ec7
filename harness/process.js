import { spawn } from 'node:child_process'
import { once } from 'node:events'

const GRACE_MS = 5000

/** A child process, with all that it has printed. */
export class Process {
  output = ''
  /** The part of it that went to standard error. */
  stderr = ''
  #child

  /**
   * @param {string} program
   * @param {string[]} args
   * @param {{ cwd: string, env: NodeJS.ProcessEnv }} options
   */
  constructor(program, args, options) {
    this.#child = spawn(program, args, { ...options, stdio: ['ignore', 'pipe', 'pipe'] })
    for (const stream of [this.#child.stdout, this.#child.stderr]) {
      stream.setEncoding('utf8').on('data', (text) => (this.output += text))
    }
    this.#child.stderr.on('data', (text) => (this.stderr += text))
    /** @type {Promise<number | null>} the exit status */
    this.exited = once(this.#child, 'close').then(([status]) => status)
  }

  /** @returns {Promise<string>} the output, unless the process fails */
  async succeeded() {
    if ((await this.exited) !== 0) throw await this.failure()
    return this.output
  }

  /** @returns {Promise<Error>} once the process has ended, an error that says how */
  async failure() {
    const status = await this.exited
    return new Error(`${this.#child.spawnargs.slice(1).join(' ')} ended with status ${status}:\n${this.output}`)
  }

  /**
   * @param {RegExp} pattern
   * @returns {Promise<string>} the first match on standard output; rejects if the process ends first
   */
  printed(pattern) {
    return new Promise((resolve, reject) => {
      this.#child.stdout.on('data', () => {
        const match = pattern.exec(this.output)
        if (match) resolve(match[0])
      })
      this.failure().then(reject, reject)
    })
  }

  async stop() {
    this.#child.kill()
    const impatience = setTimeout(() => this.#child.kill('SIGKILL'), GRACE_MS)
    await this.exited.finally(() => clearTimeout(impatience))
  }
}
