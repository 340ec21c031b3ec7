// Servers on loopback that want a login, as a private registry and a git host do.
import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { writeFiles } from '../../harness/index.js'
import { hostFolder } from '../../harness/pinned.js'

const ssh2 = createRequire(join(hostFolder, 'package.json'))('ssh2')

async function listening(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return server.address().port
}

/** Serves the package `tiny` to pip, and to an npm that has the token. Its install script runs `install`. */
export async function startRegistry(scratch, token, install) {
  const folder = join(scratch.root, 'registry')
  const manifest = { name: 'tiny', version: '1.0.0', scripts: { postinstall: install } }
  const wheel = 'tiny-1.0-py3-none-any.whl'
  writeFiles(folder, {
    'package/package.json': JSON.stringify(manifest),
    'package/index.js': 'module.exports = 42\n',
    'tiny.py': 'ANSWER = 42\n',
    'tiny-1.0.dist-info/METADATA': 'Metadata-Version: 2.1\nName: tiny\nVersion: 1.0\n',
    'tiny-1.0.dist-info/WHEEL': 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
    'tiny-1.0.dist-info/RECORD': '',
  })
  execFileSync('tar', ['czf', 'tiny.tgz', 'package'], { cwd: folder })
  execFileSync('python3', ['-m', 'zipfile', '--create', wheel, 'tiny.py', 'tiny-1.0.dist-info'], { cwd: folder })

  const server = createServer(({ url, headers }, response) => {
    const version = { ...manifest, hasInstallScript: true, dist: { tarball: `http://${headers.host}/npm/tiny.tgz` } }
    const [type, body] = {
      '/npm/tiny': ['application/json', JSON.stringify({ name: 'tiny', 'dist-tags': { latest: '1.0.0' }, versions: { '1.0.0': version } })],
      '/npm/tiny.tgz': ['application/gzip', readFileSync(join(folder, 'tiny.tgz'))],
      '/pip/tiny/': ['text/html', `<a href="/pip/${wheel}">${wheel}</a>`],
      [`/pip/${wheel}`]: ['application/zip', readFileSync(join(folder, wheel))],
    }[url] ?? ['text/plain']
    const isRefused = url.startsWith('/npm/') && headers.authorization !== `Bearer ${token}`
    response.writeHead(isRefused ? 401 : body ? 200 : 404, { 'content-type': type, 'cache-control': 'max-age=600', date: new Date().toUTCString() })
    response.end(isRefused ? undefined : body)
  })
  return { address: `127.0.0.1:${await listening(server)}`, close: () => server.close().closeAllConnections() }
}

/** Lets the holder of `key` fetch from a repository in the scratch folder, and run nothing else. */
export async function startGitOverSsh(scratch) {
  const [hostKey, key] = [0, 1].map(() => ssh2.utils.generateKeyPairSync('ecdsa', { bits: 256 }).private)
  const allowed = ssh2.utils.parseKey(key)
  const server = new ssh2.Server({ hostKeys: [hostKey] }, (client) => {
    client.on('error', () => client.end())
    client.on('authentication', (login) => {
      const isKnown = login.method === 'publickey' && login.key.data.equals(allowed.getPublicSSH())
      const isSigned = () => !login.signature || allowed.verify(login.blob, login.signature, login.hashAlgo) === true
      return isKnown && isSigned() ? login.accept() : login.reject(['publickey'])
    })
    client.on('session', (openSession) =>
      openSession().on('exec', (accept, reject, { command }) => {
        const [, name] = /^git-upload-pack '\/([\w-]+\.git)'$/.exec(command) ?? []
        if (!name) return reject()
        const [channel, git] = [accept(), spawn('git', ['upload-pack', join(scratch.root, name)], { env: scratch.env })]
        channel.pipe(git.stdin)
        git.stdout.pipe(channel, { end: false })
        git.on('close', (status) => {
          channel.exit(status)
          channel.end()
        })
      }),
    )
  })
  return { key, port: await listening(server), close: () => server.close() }
}
