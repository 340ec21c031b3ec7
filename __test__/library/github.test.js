import { GitHubIssueAuthorityProvider, parseV1AuthorityBlock } from '../../npm/index.js'
import { block, failure, ISSUE, issue, POLICY, standInGitHub } from '../support/github.js'

const [UNAVAILABLE, INVALID] = ['AUTHORITY_UNAVAILABLE', 'INVALID_AUTHORITY']
const TOKEN = 'not-a-real-token-123'
const RESET = { 'x-ratelimit-reset': Date.UTC(2030, 0) / 1000 }

const rejection = (code, cause) => ({ ok: false, error: { code, message: expect.stringContaining(cause) } })

describe('the block', () => {
  const other = block({ allowedPaths: ['**'] })
  const raw = (json) => `<!-- dsh-governed-workflow-authority:v1\n${json}\n-->`

  test.each([
    ['CRLF and a byte order mark', `\ufeff${block().replaceAll('\n', '\r\n')}`],
    ['text and comments around it', `# 任务\n<!-- a note -->\nSee ${block()} and so on.`],
    ['a fenced example', `\`\`\`html\n${other}\n\`\`\`\n${block()}`],
    ['a fence that a shorter one does not close', `~~~~\n~~~\n${other}\n~~~~\n${block()}`],
    ['a fence that is never closed', `${block()}\n\`\`\`\n${other}`],
    ['a fence in a list', `- a\n  \`\`\`\n${other.replace(/^/gm, '  ')}\n  \`\`\`\n\n${block()}`],
    ['inline code', `Write \`<!-- dsh-governed-workflow-authority:v1\` first.\n\n${block()}`],
    ['backticks that open no fence', `\`\`\`a\`\`\`\n${block()}`],
  ])('reads the same with %s', (_, body) => {
    expect(parseV1AuthorityBlock(body)).toEqual({ ok: true, policy: POLICY })
  })

  test.each([
    [UNAVAILABLE, 'no authority block', null],
    [UNAVAILABLE, 'shown as code', `\`\`\`\n${block()}\n\`\`\``],
    [INVALID, 'more than one', `${block()}\n${other}`],
    [INVALID, 'another version', block().replace('v1', 'v10')],
    [INVALID, 'not closed', block().replace('-->', '')],
    [INVALID, 'bad JSON', raw('{,}')],
    [INVALID, 'expected an object', raw('[]')],
    [INVALID, 'given twice', raw('{"allowedPaths": [], "allowedPaths": ["**"]}')],
    [INVALID, '64 KiB', raw(`{${' '.repeat(65_536)}}`)],
    [INVALID, 'taskId: is not a key', block({ taskId: 'mine' })],
    [INVALID, 'allowedPaths', block({ allowedPaths: null })],
    [INVALID, 'allowedPaths', block({ allowedPaths: ['src/['] })],
    [INVALID, 'must be a string', 7],
  ])('%s: %s', (code, cause, body) => {
    expect(parseV1AuthorityBlock(body)).toMatchObject(rejection(code, cause))
  })
})

describe('the provider', () => {
  const github = standInGitHub()
  const provider = (config, transport = github.transport) =>
    new GitHubIssueAuthorityProvider({ ...ISSUE, ...config }, transport)
  beforeEach(() => Object.assign(process.env, { GITHUB_TOKEN: TOKEN, BROKEN_TOKEN: `${TOKEN}\nx: y` }))

  test('derives the authority from one request with no credential', async () => {
    expect(await provider().resolve()).toEqual({
      ok: true,
      snapshot: {
        ...POLICY,
        protectedBranches: ['main'],
        source: 'github-issue',
        repository: 'example/project',
        taskId: 'github-issue:example/project#42',
        taskReference: 'https://github.com/example/project/issues/42',
      },
    })
    const headers = { accept: 'application/vnd.github+json', 'x-github-api-version': '2022-11-28' }
    expect(github.requests).toMatchObject([{ method: 'GET', url: '/repos/example/project/issues/42', headers }])
    expect(github.requests[0].headers).not.toHaveProperty('authorization')
  })

  test.each([
    ['no such Issue', failure(404, 'Not Found')],
    ['deleted', failure(410, 'This issue was deleted')],
    ['redirect', failure(301, 'Moved Permanently', { location: '/repositories/7/issues/1' })],
    ['try again after 2030-01-01 00:00:00 UTC (HTTP', failure(403, 'Forbidden', { 'x-ratelimit-remaining': 0, ...RESET })],
    ['try again in a few minutes', failure(403, 'You have exceeded a secondary rate limit.', RESET)],
    ['try again in 60 seconds', failure(429, 'Too Many Requests', { 'retry-after': 60 })],
    ['refused access', failure(403, 'Resource not accessible by personal access token')],
    ['refused the token', failure(401, `Bad credentials: ${TOKEN}`)],
    ['HTTP 502', failure(502, 'Server Error')],
    ['is closed', issue({ state: 'closed' })],
    ['pull request', issue({ pull_request: { url: 'https://api.github.com/repos/example/project/pulls/42' } })],
    ['not about that Issue', issue({ number: 43 })],
    ['no authority block', issue({ body: null })],
    ['1 MiB', (response) => response.write(' '.repeat(2 ** 21))],
    ['not JSON', (response) => response.end('<html>')],
    ['could not be reached', (response) => response.destroy()],
  ])('names the cause, and never the token: %s', async (cause, reply) => {
    github.reply = reply
    const result = await provider({ tokenEnv: 'GITHUB_TOKEN' }).resolve()

    expect(result).toEqual(rejection(UNAVAILABLE, cause))
    expect(result.error.message).not.toContain(TOKEN)
    expect(github.requests.map(({ headers }) => headers.authorization)).toEqual([`Bearer ${TOKEN}`])
  })

  test.each([
    ['a body that stalls', (url, init) => github.transport(url, init)],
    ['a transport that ignores its signal', () => new Promise(() => {})],
  ])('times out on %s', async (_, transport) => {
    github.reply = (response) => response.write('{')
    expect(await provider({ timeoutMs: 1000 }, transport).resolve()).toEqual(rejection(UNAVAILABLE, 'timed out'))
  })

  test('suggests a token when the limit for those without one is used up', async () => {
    github.reply = failure(403, 'API rate limit exceeded', { 'x-ratelimit-remaining': 0, ...RESET })
    expect(await provider().resolve()).toEqual(rejection(UNAVAILABLE, '--token-env GITHUB_TOKEN'))
  })

  test('does not repeat what a transport threw', async () => {
    const transport = (_, init) => Promise.reject(new Error(JSON.stringify(init)))
    const { error } = await provider({ tokenEnv: 'GITHUB_TOKEN' }, transport).resolve()
    expect(error.message).toBe('example/project#42: GitHub could not be reached')
  })

  test.each([
    ['is not set', { tokenEnv: 'MISSING_TOKEN' }, undefined],
    ['no token has', { tokenEnv: 'BROKEN_TOKEN' }, undefined],
    ['cancelled', {}, AbortSignal.abort()],
  ])('asks nothing: %s', async (cause, config, signal) => {
    expect(await provider(config).resolve({ signal })).toEqual(rejection(UNAVAILABLE, cause))
    expect(github.requests).toEqual([])
  })

  test.each([
    ['repository', 'example/..'],
    ['repository', 'example/project?x='],
    ['issueNumber', 0],
    ['timeoutMs', 999],
    ['tokenEnv', TOKEN],
    ['tokenEnv', 'GH_PAT'],
    ['baseUrl', 'http://127.0.0.1'],
  ])('refuses %s: %s', (key, value) => {
    expect(() => provider({ [key]: value })).toThrow(`${key}: `)
    expect(() => provider({ [key]: value })).not.toThrow(TOKEN)
  })
})
