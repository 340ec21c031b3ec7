// A loopback stand-in for GitHub's "Get an issue", with the statuses, headers and bodies that its documentation gives.
import { once } from 'node:events'
import { createServer } from 'node:http'
import { afterAll, beforeAll, beforeEach } from '@jest/globals'

export const ISSUE = { repository: 'example/project', issueNumber: 42 }
export const POLICY = { candidateBranch: 'task/42', allowedPaths: ['src/**'] }

export const block = (policy = POLICY) => `<!-- dsh-governed-workflow-authority:v1\n${JSON.stringify(policy)}\n-->`

const json = (status, body, headers) => (response) =>
  response
    .writeHead(status, { 'content-type': 'application/json; charset=utf-8', 'x-ratelimit-remaining': 59, ...headers })
    .end(JSON.stringify(body))

export const issue = (fields) =>
  json(200, {
    id: 1,
    url: 'https://api.github.com/repos/example/project/issues/42',
    html_url: 'https://github.com/example/project/issues/42',
    number: 42,
    state: 'open',
    title: 'Mend the parser',
    body: `The parser drops a line.\r\n\r\n${block().replaceAll('\n', '\r\n')}\r\n`,
    ...fields,
  })

export const failure = (status, message, headers) =>
  json(status, { message, documentation_url: 'https://docs.github.com/rest', status: String(status) }, headers)

/** One server for the enclosing block. Set `reply` to a function of the response. */
export function standInGitHub() {
  const github = {}
  const server = createServer((request, response) => {
    github.requests.push({ method: request.method, url: request.url, headers: request.headers })
    github.reply(response)
  })
  beforeAll(async () => {
    await once(server.listen(0, '127.0.0.1'), 'listening')
    const origin = `http://127.0.0.1:${server.address().port}`
    github.transport = (url, init) => fetch(origin + new URL(url).pathname, init)
    // The product has no setting for GitHub's address, so a child process gets a `fetch` that knows the stand-in.
    github.env = { NODE_OPTIONS: `--import=${new URL('github-preload.js', import.meta.url)}`, STAND_IN_GITHUB: origin }
  })
  beforeEach(() => Object.assign(github, { requests: [], reply: issue() }))
  afterAll(() => server.close().closeAllConnections())
  return github
}
