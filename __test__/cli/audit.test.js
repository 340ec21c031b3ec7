import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { Engine } from '../../npm/native/index.js'
import { Scratch } from '../../harness/index.js'
import { repository } from '../../harness/pinned.js'
import { run, usersNode } from '../support/package.js'

// Jest's resolver does not know the modules that exist only under `node:`.
const { DatabaseSync } = process.getBuiltinModule('node:sqlite')

const BIN = join(repository, 'npm/cli/bin.js')
const scratch = new Scratch()
afterAll(() => scratch.remove())

let homes = 0
let dshHome, store, engine
beforeEach(() => {
  dshHome = join(scratch.home, `dsh-${++homes}`)
  store = join(dshHome, 'warrant/warrant.db')
  engine = undefined
})

const env = () => ({ ...scratch.env, DSH_HOME: dshHome, TZ: 'Asia/Shanghai' })
const audit = (...args) => run(usersNode, [BIN, 'audit', ...args], { cwd: scratch.home, env: env() })
const records = (...args) => (audit('--json', ...args).stdout.match(/.+/g) ?? []).map((line) => JSON.parse(line))
const seqs = (...args) => records(...args).map(({ seq }) => seq)

/** Takes an escalating command through the real gates. By default the person rejects it, if asked. */
function decide(command, { id = 'one', root = id, workspace = 'project', answer = 'rejected' } = {}) {
  engine ??= new Engine(scratch.home, dshHome)
  engine.enableAutoTier({}, ['sandboxed-auto'])
  const [child, preset] = [id !== root, 'sandboxed-auto']
  const standing = { child, preset, canAsk: !child, hostAuto: false, fullAccess: false }
  const session = { id, root, workspace: join(scratch.home, workspace), ...standing }
  const args = { command, sandbox_permissions: 'danger-full-access', justification: 'x' }
  const call = { execution: 1, id: 'call', tool: 'bash', arguments: args, parameters: Object.keys(args) }

  const { kind, reason = 'escalate sandbox to danger-full-access: x' } = engine.screen(call, session)
  if (kind === 'pass') engine.guard(call, session)
  const step = kind === 'deny' ? {} : engine.request({ call: 'call', tool: 'bash', reason }, session)
  if (step.kind === 'ask') engine.answered(step.ticket, answer, session)
}

/** Makes records 1 to 5. */
function aNight() {
  decide('git status')
  decide('git push --force')
  decide('git reset --hard', { id: 'child', root: 'one' })
  decide('ls', { id: 'two', workspace: 'other' })
}

/** A time that lies between the records before and those after. */
async function pause() {
  await new Promise((resolve) => setTimeout(resolve, 5))
  const time = new Date().toISOString()
  await new Promise((resolve) => setTimeout(resolve, 5))
  return time
}

test('the list says what was decided, by whom and why', () => {
  aNight()
  const { status, stdout } = audit()

  expect(status).toBe(0)
  expect(stdout).toMatch(/project {2}one\n {2}#1 {2}[\d-]{10} [\d:]{8} {2}allowed by rule +routine +bash: git status\n/)
  expect(stdout).toMatch(/status\n {2}#3 .*rejected by person +dangerous +bash: git push --force\n.*\[git\.force-push.*\n\n/)
  expect(stdout).toMatch(/child, a child of one\n {2}#4 .*denied by rule/)
})

test('--stopped finds every call that did not run, and the list counts a question and its answer once', () => {
  decide('git push --force', { answer: 'unavailable' })
  expect(audit('--outcome', 'denied,rejected,timed-out').stdout).toMatch(/^No decisions match.*use --stopped/)
  for (const answer of ['timed-out', 'cancelled', 'rejected', 'allowed-once']) decide('git push --force', { answer })
  decide('git reset --hard', { id: 'child', root: 'one' })
  const listed = (...args) => audit(...args).stdout.match(/(?<=^ +#)\d+/gm).map(Number)

  expect(records('--stopped').map(({ outcome }) => outcome)).toEqual(['unavailable', 'timed-out', 'cancelled', 'rejected', 'denied'])
  expect([listed(), listed('--stopped'), listed('-n', '3')]).toEqual([[2, 4, 6, 8, 10, 11], [2, 4, 6, 8, 11], [8, 10, 11]])
  expect(listed('--outcome', 'asked')).toEqual([1, 3, 5, 7, 9])
  expect(seqs()).toHaveLength(11)
})

test('each filter narrows the list, and they combine', async () => {
  aNight()
  const later = await pause()
  decide('pwd')

  for (const [args, expected] of [
    [[], [1, 2, 3, 4, 5, 6]],
    [['--since', later], [6]],
    [['--until', later, '--after', '3'], [4, 5]],
    [['--since', '1h', '--until', 'today', '-n', '2'], [5, 6]],
    [['--until', '2020-01-01'], []],
    [['--session', 'one'], [1, 2, 3, 4, 6]],
    [['--session', 'child'], [4]],
    [['--workspace', 'other/'], [5]],
    [['--risk', 'dangerous'], [2, 3, 4]],
    [['--outcome', 'denied, Rejected'], [3, 4]],
    [['--decided-by', 'person'], [3]],
    [['--risk', 'routine', '--session', 'one', '--outcome', 'allowed', '--limit', '1'], [6]],
  ]) {
    expect([args, seqs(...args)]).toEqual([args, expected])
  }
})

test.each([
  [['--risk', 'high'], 'expected one of routine, unknown, dangerous'],
  [['--since', '2026-02-30'], 'is not a time'],
  [['--since', '01/02/2026'], 'is not a time'],
  [['--since', 'today', '--until', '3d'], 'later than'],
  [['--limit', '1.5'], 'whole number'],
  [['--stopped', '--outcome', 'denied'], 'but got both'],
  [['prune'], '--before'],
  [['verfy'], "got 'verfy'"],
])('%j is bad usage', (args, cause) => {
  expect(audit(...args)).toEqual({ status: 2, stdout: '', stderr: expect.stringContaining(cause) })
})

test('secrets are masked and escapes are shown as text', () => {
  decide('DB_PASSWORD=hunter2x git push --force "\x1b[2J\u202e\x9b"', { id: '\x1b]0;x\x07' })

  for (const { stdout } of [audit(), audit('--json')]) {
    expect(stdout).toContain('DB_PASSWORD=***')
    expect(stdout).not.toMatch(/hunter2x|[^\n -~]/)
  }
})

test('a long list is cut unless it is JSON, and a reader may leave early', () => {
  const asker = new Engine(scratch.home, dshHome)
  const session = { id: 'one', root: 'one', workspace: '/', child: false, hostAuto: false, fullAccess: false, canAsk: true }
  for (let count = 0; count < 700; count++) asker.request({ tool: 'bash' }, session)

  const { stdout, stderr } = audit()
  expect([stdout.match(/#\d+/g).length, stdout.includes('#700 '), stderr]).toEqual([100, true, expect.stringContaining('newest 100')])
  expect(seqs()).toHaveLength(700)
  const cut = run('bash', ['-o', 'pipefail', '-c', '"$0" "$1" audit --json | head -c 1', usersNode, BIN], { env: env() })
  expect(cut).toEqual({ status: 0, stdout: '{', stderr: '' })
})

test.each([
  ["UPDATE audit SET body = replace(body, 'rejected', 'allowed') WHERE seq = 3", 'record 3 was edited'],
  ['DELETE FROM audit WHERE seq = 2', 'record 2 was removed'],
  ['UPDATE audit SET seq = -seq WHERE seq IN (2, 4); UPDATE audit SET seq = 6 + seq WHERE seq < 0', 'record 2 is out of order'],
  ['DELETE FROM audit WHERE seq > 3', 'records 4 to 5 were removed'],
])('verify finds: %s', (change, fault) => {
  aNight()
  expect(audit('verify')).toMatchObject({ status: 0, stdout: expect.stringContaining('whole: 5 records') })

  const owner = new DatabaseSync(store)
  owner.exec(`DROP TRIGGER audit_is_never_edited; DROP TRIGGER audit_shrinks_from_its_start; ${change}`)
  owner.close()
  expect(audit('verify')).toMatchObject({ status: 1, stdout: expect.stringContaining(fault) })
})

test('a pruned chain verifies, says who pruned it, and goes on', async () => {
  aNight()
  const later = await pause()
  decide('pwd')
  const { head } = JSON.parse(audit('verify', '--json').stdout)

  expect(audit('prune', '--before', later).stdout).toMatch(/^Removed 5 records/)
  decide('ls')
  expect(records()).toMatchObject([{ seq: 6 }, { outcome: 'pruned', decidedBy: 'person', pruned: 5 }, { seq: 8 }])
  expect(audit('verify', '--head', head)).toMatchObject({ status: 0, stdout: expect.stringContaining('after 5 pruned') })
  expect(audit('verify', '--head', 'f'.repeat(64)).status).toBe(1)
})

test('a store of the first release is read as it is, and can be pruned', () => {
  const fixture = join(repository, 'crates/engine/tests/fixtures/format-1.db')
  mkdirSync(dirname(store), { recursive: true })
  copyFileSync(fixture, store)

  expect(seqs('--outcome', 'allowed').length).toBeGreaterThan(0)
  expect(audit('verify').status).toBe(0)
  expect(readFileSync(store).equals(readFileSync(fixture))).toBe(true)
  expect(audit('prune', '--before', '2999-01-01').status).toBe(0)
  expect(JSON.parse(audit('verify', '--json').stdout)).toMatchObject({ ok: true, records: 1 })
})

test('no store is an empty list, and a damaged one is a failure', () => {
  expect(audit()).toMatchObject({ status: 0, stdout: expect.stringContaining('No decisions match') })

  mkdirSync(dirname(store), { recursive: true })
  writeFileSync(store, 'Not a database.\n'.repeat(100))
  for (const args of [[], ['verify'], ['prune', '--before', 'today']]) {
    expect(audit(...args)).toEqual({ status: 1, stdout: '', stderr: expect.stringContaining(store) })
  }
})
