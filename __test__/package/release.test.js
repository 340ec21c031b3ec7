// What the release script makes of addons that are already built. install.test.js installs the result.
import { chmodSync, readFileSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { parse } from 'yaml'
import { TARGETS } from '../../scripts/release/cross.js'
import { Scratch, writeFiles } from '../../harness/index.js'
import { release, run, snapshot } from '../support/package.js'

const ADDONS = { 'warrant.darwin-arm64.node': 'For macOS.', 'warrant.linux-x64-musl.node': 'For Alpine.' }

const scratch = new Scratch()
const addons = join(scratch.root, 'addons')
let clone, first

beforeAll(() => {
  writeFiles(addons, ADDONS)
  clone = snapshot(scratch)
  writeFiles(clone.path, { 'npm/native/warrant.linux-x64.node': 'A development build.', 'npm/notes.txt': 'Untracked.' })
  first = release(scratch, clone, addons)
})
afterAll(() => scratch.remove())

test('the tarball and the branch hold the same files: the given addons, and nothing that was lying around', () => {
  const packed = run('tar', ['--list', '--file', first.tarball]).stdout.trim().split('\n')
  const committed = clone.git('ls-tree', '-r', '--name-only', 'prebuilt').split('\n')

  expect(packed.sort()).toEqual(committed.map((file) => `package/${file}`).sort())
  expect(committed.filter((file) => /\.(node|rs)$|notes\.txt/.test(file))).toEqual(
    Object.keys(ADDONS).map((name) => `npm/native/${name}`),
  )
})

test('the manifest has no script', () => {
  const manifest = JSON.parse(clone.git('show', 'prebuilt:package.json'))

  expect(manifest.name).toBe('dsh-warrant')
  expect(manifest).not.toHaveProperty('scripts')
})

test('the commit names its source, and the checkout is left as it was', () => {
  expect(clone.git('log', '--format=%B', 'prebuilt')).toContain(clone.git('rev-parse', 'main'))
  expect(clone.git('status', '--short', '--branch')).toBe('## main...origin/main\n?? npm/notes.txt')
})

test('a release follows the last one that was pushed, and not a trial', () => {
  clone.git('push', '--quiet', 'origin', 'prebuilt')
  release(scratch, clone, addons)
  const last = release(scratch, clone, addons)

  expect(clone.git('rev-list', 'prebuilt').split('\n')).toEqual([last.commit, first.commit])
})

test("npm 12's report of what it packed is read too", () => {
  const report = { 'dsh-warrant': { version: '9.0.0', filename: 'from-npm-12.tgz', files: [{ path: 'package.json' }] } }
  const bin = join(scratch.root, 'npm-12')
  writeFiles(bin, { npm: `#!/bin/sh\necho '${JSON.stringify(report)}'\n` })
  chmodSync(join(bin, 'npm'), 0o755)
  const env = { ...scratch.env, PATH: bin + delimiter + scratch.env.PATH }

  expect(release({ env }, clone, addons)).toMatchObject({ status: 0, tarball: expect.stringMatching(/from-npm-12\.tgz$/) })
})

test('each platform is built, tried and documented, with both C libraries on both Linux processors', () => {
  const read = (file) => readFileSync(join(clone.path, file), 'utf8')
  const tried = parse(read('.github/workflows/release.yml')).jobs.try.strategy.matrix.include.map((it) => it.platform)
  const documented = read('docs/releasing.md').match(/(?<=^\| `)[\w-]+/gm)
  const built = Object.keys(TARGETS).sort()

  expect(built).toEqual(expect.arrayContaining(['linux-x64', 'linux-x64-musl', 'linux-arm64', 'linux-arm64-musl']))
  expect([tried.sort(), documented.sort()]).toEqual([built, built])
})

test('a folder with no addon is refused', () => {
  expect(release(scratch, clone, scratch.home)).toMatchObject({ status: 1, stderr: expect.stringMatching(/no addon/) })
})

test('uncommitted changes are refused', () => {
  writeFiles(clone.path, { 'README.md': 'Changed.' })

  expect(release(scratch, clone, addons)).toMatchObject({ status: 1, stderr: expect.stringMatching(/^Commit your/) })
})
