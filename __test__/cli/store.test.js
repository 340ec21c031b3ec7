// The store on a full or read-only disk, its backup, and the tasks that it has lost.
import { copyFileSync, cpSync, mkdirSync, renameSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { Scratch } from '../../harness/index.js'
import { bwrapFolder } from '../../harness/pinned.js'
import { bwrapRuns } from '../../harness/versions.js'
import { run, usersNode } from '../support/package.js'
import { CLI } from '../support/tasks.js'

const WRITER = fileURLToPath(new URL('../support/store-writer.js', import.meta.url))
const MIRROR = ['--dev-bind', '/', '/']
// Only a mount makes a disk small, or read-only for root too.
const withMounts = bwrapRuns() ? test : test.skip

const scratch = new Scratch()
afterAll(() => scratch.remove())

let homes = 0
const newHome = () => join(scratch.root, `dsh-${++homes}`)
const PATH = [join(bwrapFolder, 'bin'), process.env.PATH].join(delimiter)
const options = (DSH_HOME, env) => ({ cwd: scratch.home, env: { ...scratch.env, PATH, DSH_HOME, ...env } })
const cli = (home, ...args) => run(usersNode, [CLI, ...args], options(home))
const storeFindings = (json) => JSON.parse(json).findings.filter(({ check, level }) => check === 'store' && level !== 'ok')

/** A home whose DSH was killed, so that its 20 records are in the log alone. */
function homeInUse() {
  const home = newHome()
  expect(run(usersNode, [WRITER, '20'], options(home)).stdout).toBe('20\n')
  return home
}

function copyOf(home, names) {
  const copy = newHome()
  mkdirSync(join(copy, 'warrant'), { recursive: true })
  for (const name of names) copyFileSync(join(home, 'warrant', name), join(copy, 'warrant', name))
  return copy
}

test('doctor warns of a large store, and a prune gives the space back', () => {
  const home = newHome()
  const store = join(home, 'warrant/warrant.db')
  run(usersNode, [WRITER, '600'], options(home))
  const size = () => statSync(store).size + (statSync(`${store}-wal`, { throwIfNoEntry: false })?.size ?? 0)
  const full = size()

  expect(JSON.parse(cli(home, 'audit', 'prune', '--before', '2999-01-01', '--json').stdout)).toMatchObject({ removed: 600, shrunk: true })
  expect(size()).toBeLessThan(full / 4)
  expect(storeFindings(cli(home, 'doctor', '--json').stdout)).toEqual([])
  truncateSync(store, 600 << 20)
  expect(storeFindings(cli(home, 'doctor', '--json').stdout)).toMatchObject([{ code: 'store-large', level: 'warning' }])
})

test('warrant.db alone does not verify, and a backup does', () => {
  const [home, backup] = [homeInUse(), newHome()]
  const alone = cli(copyOf(home, ['warrant.db']), 'audit', 'verify')
  expect(alone).toMatchObject({ status: 1, stderr: expect.stringContaining('without its -wal file') })

  expect(cli(home, 'audit', 'backup', backup)).toMatchObject({ status: 0, stdout: expect.stringContaining('Copied 20 records') })
  expect(cli(copyOf(backup, ['warrant.db']), 'audit', 'verify').stdout).toBe(cli(home, 'audit', 'verify').stdout)
  expect(cli(home, 'audit', 'backup', backup).status).toBe(1)
  expect(cli(home, 'audit', 'backup').status).toBe(2)
})

withMounts('a read-only copy is listed and verified, whichever of the files it has', () => {
  const [home, whole, closed] = [homeInUse(), newHome(), homeInUse()]
  cpSync(home, whole, { recursive: true })
  const { DatabaseSync } = process.getBuiltinModule('node:sqlite')
  const last = new DatabaseSync(join(closed, 'warrant/warrant.db'))
  last.exec('SELECT count(*) FROM audit')
  last.close()

  for (const copy of [whole, copyOf(home, ['warrant.db', 'warrant.db-wal']), closed]) {
    const readOnly = (...args) => run('bwrap', [...MIRROR, '--ro-bind', copy, copy, usersNode, CLI, ...args], options(copy))
    expect(readOnly('audit', 'verify')).toMatchObject({ stderr: '', stdout: expect.stringContaining('whole: 20 records') })
    expect(readOnly('audit', '--json').stdout.match(/.+/g)).toHaveLength(20)
  }
})

withMounts('doctor notices a full disk, and a prune gets out of it', () => {
  const home = newHome()
  mkdirSync(home)
  const script = `
    "$0" "$2" 600
    cat /dev/zero > "$DSH_HOME/filler" 2> /dev/null
    "$0" "$1" doctor --json | tr -d '\\n'; echo
    "$0" "$1" audit prune --before 2999-01-01
    "$0" "$2" 600
    "$0" "$1" audit verify --json | tr -d '\\n'`
  const small = ['--size', String(24 << 20), '--tmpfs', home]
  const { stdout, stderr } = run('bwrap', [...MIRROR, ...small, 'sh', '-c', script, usersNode, CLI, WRITER], options(home))
  const [before, doctor, pruned, after, verified] = stdout.split('\n')

  expect({ stderr, before, after }).toEqual({ stderr: '', before: '600', after: '600' })
  expect(storeFindings(doctor)).toMatchObject([{ code: 'store-full', level: 'problem' }])
  expect(pruned).toMatch(/^Removed 600 records/)
  expect(JSON.parse(verified)).toMatchObject({ ok: true, records: 601, pruned: 600 })
})

test("doctor names the tasks that moving the store away drops, and its advice works, but not in an agent's shell", () => {
  const home = newHome()
  const store = join(home, 'warrant/warrant.db')
  const findings = () => storeFindings(cli(home, 'doctor', '--json').stdout)
  expect(cli(home, 'task', 'start', 'fix-login').status).toBe(0)
  writeFileSync(store, 'Not a database.\n'.repeat(100))
  expect(findings()).toMatchObject([{ fix: expect.stringContaining(`drops 1 open task: fix-login in ${scratch.home}.`) }])

  renameSync(store, join(home, 'moved.db'))
  for (const side of ['-wal', '-shm']) rmSync(store + side, { force: true })
  expect(findings()).toMatchObject([{ code: 'task-lost' }])
  expect(cli(home, 'task', 'status')).toMatchObject({ status: 1, stderr: expect.stringContaining('fix-login is open') })
  expect(run(usersNode, [CLI, 'task', 'close'], options(home, { DSH_SESSION_ID: 'one' })).status).toBe(1)

  expect(cli(home, 'task', 'close')).toMatchObject({ status: 0, stdout: expect.stringContaining('Gave up fix-login') })
  expect(findings()).toEqual([])
  expect(cli(home, 'task', 'start', 'fix-login').status).toBe(0)
})
