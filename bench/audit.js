// What a search of a large audit takes, and the report of its last day. `AUDIT_RECORDS` sets how many records the engine first writes.
import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import { AuditSearch, Engine } from '../npm/native/index.js'
import { quantiles, show, time } from './lib/figures.js'
import { writeDay } from './lib/day.js'
import { inGitProject } from './lib/project.js'

const RECORDS = Number(process.env.AUDIT_RECORDS ?? 1_000_000)
const SESSIONS = Math.max(20, Math.round(RECORDS / 1000))
const WORKSPACES = 20
/** The store is taken to hold a hundred busy days. */
const CALLS_PER_DAY = Math.ceil(RECORDS / 100)
const SHOWN = 100
const RUNS = 5
const PRESET = 'sandboxed-auto'

const BIN = fileURLToPath(new URL('../npm/cli/bin.js', import.meta.url))

/**
 * Questions and their answers, with one denial in each session.
 * @param {Engine} engine
 * @param {string} home
 * @param {number} number
 */
function writeSession(engine, home, number) {
  const [id, workspace] = [`session-${number}`, join(home, `project-${number % WORKSPACES}`)]
  const session = { id, root: id, workspace, child: false, hostAuto: false, fullAccess: false, canAsk: true }
  for (let record = 0; record < RECORDS / SESSIONS; record += 2) {
    const step = engine.request({ call: `call-${record}`, tool: 'bash', reason: 'It needs the network.' }, session)
    if (step.kind === 'ask') engine.answered(step.ticket, record % 20 === 0 ? 'rejected' : 'allowed-once', session)
  }
  const call = { execution: 1, id: 'last', tool: 'bash', arguments: { command: 'git push --force' } }
  engine.screen(call, { ...session, preset: PRESET, canAsk: false })
  engine.endSession(id)
}

await inGitProject(async ({ home, workspace }) => {
  const dshHome = join(home, '.dsh')
  const engine = new Engine(home, dshHome)
  engine.enableAutoTier({}, [PRESET])
  let halfway = 0
  for (let number = 0; number < SESSIONS; number++) {
    writeSession(engine, home, number)
    if (number <= SESSIONS / 2) halfway = Date.now()
  }
  show('records', String(new AuditSearch(dshHome, {}).remaining))

  const workspaces = [join(home, 'project-3')]
  const filters = {
    session: { session: 'session-3' },
    time: { until: halfway, outcomes: ['rejected'] },
    rare: { workspaces, risks: ['dangerous'] },
    // It has to look at every record.
    'no match': { since: 0, workspaces, risks: ['dangerous'], deciders: ['person'] },
  }
  /** @param {() => unknown} work */
  const median = (work) => (quantiles(Array.from({ length: RUNS }, () => time(work))).median / 1000).toFixed(0)
  for (const [name, filter] of Object.entries(filters)) {
    const search = () => new AuditSearch(dshHome, { ...filter, newest: SHOWN }).read(SHOWN)
    show(name, `${median(search)} ms for ${search().length} records`)
  }

  const args = [BIN, 'audit', '--risk', 'dangerous', '--decided-by', 'person']
  const command = () => execFileSync(process.execPath, args, { env: { ...process.env, DSH_HOME: dshHome } })
  show('command', `${median(command)} ms with no match, Node's start included`)

  const since = new Date(Date.now() + 1).toISOString()
  await setTimeout(2)
  await writeDay(home, workspace, CALLS_PER_DAY)
  const env = { ...process.env, HOME: home, DSH_HOME: dshHome }
  const report = () => execFileSync(process.execPath, [BIN, 'report', '--since', since], { env, encoding: 'utf8' })
  const records = new AuditSearch(dshHome, { since: Date.parse(since) }).remaining
  show('report', `${median(report)} ms for a day of ${records} records, in ${report().split('\n').length - 1} lines, Node's start included`)
})
