// Fetches a task's authority from a GitHub Issue. The engine says what to ask for, and judges the reply.
import { unlessAborted } from '../host/abort.js'
import * as native from '../native/index.js'
import { fetchThroughProxy, ProxyError } from '../proxy.js'
import { frozen } from './frozen.js'

/** @import { AuthorityRejected, AuthorityResult, BlockAccepted } from '../native/index.js' */

/**
 * @typedef {object} GitHubIssueConfig
 * @property {string} repository `OWNER/REPO`
 * @property {number} issueNumber
 * @property {number} [timeoutMs] for the whole exchange, from 1000 to 60000; by default 12000
 * @property {string} [tokenEnv] the name of the variable that holds a token; without it no credential is sent
 */

/** @typedef {(url: string, init: RequestInit) => Promise<Response>} GitHubTransport */

const HEADERS = {
  Accept: 'application/vnd.github+json',
  'X-GitHub-Api-Version': '2022-11-28',
  'User-Agent': 'dsh-warrant',
}

/**
 * Reads the one authority block in an Issue's body. Returns for any input.
 * @param {unknown} body
 * @returns {BlockAccepted | AuthorityRejected} deeply frozen
 */
export function parseV1AuthorityBlock(body) {
  return frozen(native.parseV1AuthorityBlock(body))
}

/** Provides the authority that an open Issue holds. No config key or variable changes which server is asked. */
export class GitHubIssueAuthorityProvider {
  /** @readonly */
  kind = 'github-issue'
  #issue
  #transport

  /**
   * Throws on bad config, naming the key.
   * @param {GitHubIssueConfig} config
   * @param {GitHubTransport} [transport] by default `fetch`, through the user's proxy
   */
  constructor(config, transport = fetchThroughProxy) {
    this.#issue = new native.Issue(config)
    this.#transport = transport
  }

  /**
   * Makes one request, with no retry. Never rejects.
   * @param {{ signal?: AbortSignal }} [options]
   * @returns {Promise<AuthorityResult>} deeply frozen
   */
  async resolve({ signal } = {}) {
    const issue = this.#issue
    const authorization = issue.authorization(issue.tokenEnv ? process.env[issue.tokenEnv] : undefined)
    if (authorization && typeof authorization !== 'string') return frozen(authorization)

    // Unlike `AbortSignal.timeout`, a timer keeps the process alive until there is a result.
    const deadline = new AbortController()
    const timer = setTimeout(() => deadline.abort(), issue.timeoutMs)
    try {
      const stop = signal ? AbortSignal.any([signal, deadline.signal]) : deadline.signal
      stop.throwIfAborted()
      return frozen(await unlessAborted(this.#ask(authorization, stop), stop))
    } catch (error) {
      if (signal?.aborted) return frozen(issue.unavailable('the request was cancelled'))
      if (deadline.signal.aborted) return frozen(issue.unavailable(`the request timed out after ${issue.timeoutMs} ms`))
      if (error instanceof ProxyError) return frozen(issue.unavailable(`GitHub ${error.message}${codeOf(error.cause)}`))
      return frozen(issue.unavailable(`GitHub could not be reached${codeOf(error)}`))
    } finally {
      clearTimeout(timer)
    }
  }

  /**
   * @param {string | null | undefined} authorization
   * @param {AbortSignal} signal
   */
  async #ask(authorization, signal) {
    const headers = { ...HEADERS, ...(authorization && { Authorization: authorization }) }
    const transport = this.#transport
    const response = await transport(this.#issue.url, { method: 'GET', headers, redirect: 'manual', signal })
    const body = await readUntilPast(this.#issue.maxReplyBytes, response)
    return this.#issue.read(response.status, Object.fromEntries(response.headers), body)
  }
}

/**
 * @param {number} limit in bytes
 * @param {Response} response
 */
async function readUntilPast(limit, response) {
  const chunks = []
  let size = 0
  for await (const chunk of response.body ?? []) {
    chunks.push(chunk)
    size += chunk.length
    if (size > limit) break
  }
  return Buffer.concat(chunks)
}

/**
 * A failure's code, such as ENOTFOUND. Its message is left out, as it can quote the request's headers.
 * @param {unknown} error
 */
function codeOf(error) {
  const code = /** @type {{ cause?: { code?: unknown } } | undefined} */ (error)?.cause?.code
  return typeof code === 'string' && /^[A-Z_]{1,40}$/.test(code) ? ` (${code})` : ''
}
