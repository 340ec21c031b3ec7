import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { createServer as createSecureServer } from 'node:https'
import { join } from 'node:path'
import { Scratch } from '../../harness/index.js'
import { ISSUE, issue, standInGitHub } from '../support/github.js'
import { runTask } from '../support/tasks.js'

const scratch = new Scratch()
const direct = standInGitHub()
const [key, cert] = ['key.pem', 'cert.pem'].map((name) => join(scratch.root, name))
const proxy = createServer()
let tunnels, address

// The proxy connects to nothing: it ends each tunnel at a stand-in that has a certificate for GitHub's name.
beforeAll(async () => {
  const request = 'req -x509 -newkey rsa:2048 -nodes -subj /CN=api.github.com -addext subjectAltName=DNS:api.github.com'
  execFileSync('openssl', [...request.split(' '), '-keyout', key, '-out', cert], { stdio: 'ignore' })
  const github = createSecureServer({ key: readFileSync(key), cert: readFileSync(cert) }, (_, response) => issue()(response))
  proxy.on('connect', ({ url, headers }, socket) => {
    tunnels.push({ url, headers })
    if (headers['proxy-authorization']) return socket.end('HTTP/1.1 407 Proxy Authentication Required\r\n\r\n')
    socket.write('HTTP/1.1 200 Connection established\r\n\r\n')
    github.emit('connection', socket)
  })
  await once(proxy.listen(0, '127.0.0.1'), 'listening')
  address = `127.0.0.1:${proxy.address().port}`
})
beforeEach(() => (tunnels = []))
afterAll(() => {
  proxy.close()
  scratch.remove()
})

function start(variables) {
  const env = { ...scratch.env, ...direct.env, NODE_EXTRA_CA_CERTS: cert, GITHUB_TOKEN: 'not-a-real-token', ...variables }
  const args = ['start', '--issue', `${ISSUE.repository}#42`, '--token-env', 'GITHUB_TOKEN']
  return runTask(args, { cwd: scratch.project().path, env })
}

test.each([
  ['HTTPS_PROXY', 'http://'],
  ['all_proxy', ''],
])('the Issue is fetched through %s, which never sees the token', async (name, scheme) => {
  expect(await start({ [name]: scheme + address })).toMatchObject({ status: 0, stderr: '' })
  expect(tunnels).toMatchObject([{ url: 'api.github.com:443' }])
  expect(JSON.stringify(tunnels)).not.toContain('not-a-real-token')
  expect(direct.requests).toEqual([])
})

test('NO_PROXY goes round the proxy', async () => {
  expect((await start({ HTTPS_PROXY: `http://${address}`, NO_PROXY: '.github.com' })).status).toBe(0)
  expect([tunnels.length, direct.requests.length]).toEqual([0, 1])
})

test('a proxy that refuses is named, without its password', async () => {
  const { status, stderr } = await start({ HTTPS_PROXY: `http://me:hunter2@${address}` })
  expect([status, direct.requests.length]).toEqual([1, 0])
  expect(stderr).toContain('through the proxy in HTTPS_PROXY')
  expect(stderr).not.toContain('hunter2')
})
