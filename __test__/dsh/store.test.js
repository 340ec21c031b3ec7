// No grant without its record: while the audit cannot be written, nothing passes by itself.
import { chmodSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { bash, escalated, writeFiles } from '../../harness/index.js'
import { decisions, hostPerTest } from '../support/hosts.js'
import { bookOf, denials, LIMITS, move, taskProject, toRunning, write } from '../support/tasks.js'
import { hardReset, routineWork, unknownWork } from '../support/work.js'

// Jest's resolver does not know the modules that exist only under `node:`.
const { DatabaseSync } = process.getBuiltinModule('node:sqlite')

const newDsh = hostPerTest()

let dsh, store
beforeEach(async () => {
  dsh = newDsh()
  store = join(dsh.scratch.dshHome, 'warrant/warrant.db')
  await dsh.addCheckout('web')
})

async function expectToPassByRule(web) {
  const turn = await (await web.session()).play([escalated(bash('git status'))])

  expect(turn.cards).toEqual([])
  expect(decisions(dsh, turn.steps)).toEqual(['allowed by rule'])
}

async function expectAllToReachThePerson(web) {
  const session = await web.session()
  const works = [routineWork, unknownWork, hardReset].map((prepare) => prepare(session.project))
  const turn = await session.play(works.map((work) => escalated(work.call)))

  expect(turn.cards).toHaveLength(3)
  expect(works.map((work) => work.ran())).toEqual([false, false, false])
}

test('the store is for its owner only', async () => {
  await expectToPassByRule(await dsh.web())

  expect([dirname(store), store].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600])
})

test('a locked store sends escalations to the person, until it is released', async () => {
  const web = await dsh.web()
  await expectToPassByRule(web)

  const rival = new DatabaseSync(store)
  try {
    rival.exec('BEGIN EXCLUSIVE')
    await expectAllToReachThePerson(web)
  } finally {
    rival.close()
  }
  await expectToPassByRule(web)
})

test('a read-only store sends escalations to the person', async () => {
  const first = await dsh.web()
  await expectToPassByRule(first)
  await first.stop()
  makeReadOnly(store)

  await expectAllToReachThePerson(await dsh.web())
})

test('a store that is no database sends escalations to the person', async () => {
  writeFiles(dirname(store), { 'warrant.db': 'Not a database.\n'.repeat(100) })

  await expectAllToReachThePerson(await dsh.web())
})

test('a blocked task holds its workspace, and no other, when the store is deleted', async () => {
  const project = taskProject(dsh)
  bookOf(dsh, project).start({ ...LIMITS, source: 'cli' })
  const web = await dsh.web()
  const session = await web.session({ project })
  await session.play([...toRunning(), move('BLOCK')])
  rmSync(dirname(store), { recursive: true })

  const turn = await session.play([write('src/a.js'), bash('git branch -f main')])
  expect(denials(turn)).toEqual(['NO_AUTHORITY', 'NO_AUTHORITY'])
  expect(turn.steps[0].result).toContain('`dsh-warrant task close`')
  expect(project.has('src/a.js')).toBe(false)
  await expectToPassByRule(web)

  bookOf(dsh, project).giveUpLost()
  await session.play([write('src/a.js')])
  expect(project.has('src/a.js')).toBe(true)
})

/** A file's mode does not bind root, so SQLite is told too: it will not write a file whose write version is above 2. */
function makeReadOnly(path) {
  const database = new DatabaseSync(path)
  database.exec('PRAGMA wal_checkpoint(TRUNCATE)')
  database.close()

  const WRITE_VERSION_OFFSET = 18
  const bytes = readFileSync(path)
  bytes[WRITE_VERSION_OFFSET] = 3
  writeFileSync(path, bytes)
  chmodSync(path, 0o400)
}
