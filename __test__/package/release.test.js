// What the release script makes of addons that are already built. install.test.js installs the result.
import { join } from 'node:path'
import { Scratch, writeFiles } from '../harness/index.js'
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
  expect(committed.filter((file) => /\.(node|rs)$|notes/.test(file))).toEqual(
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

test('a folder with no addon is refused', () => {
  expect(release(scratch, clone, scratch.home)).toMatchObject({ status: 1, stderr: expect.stringMatching(/no addon/) })
})

test('uncommitted changes are refused', () => {
  writeFiles(clone.path, { 'README.md': 'Changed.' })

  expect(release(scratch, clone, addons)).toMatchObject({ status: 1, stderr: expect.stringMatching(/^Commit your/) })
})
