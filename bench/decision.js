// A routine escalation through both gates and into the audit, over many sessions. `DECISION_SESSIONS` sets how many.
import { join } from 'node:path'
import { setImmediate } from 'node:timers/promises'
import { setFlagsFromString } from 'node:v8'
import { runInNewContext } from 'node:vm'
import { Engine } from '../npm/native/index.js'
import { quantiles, show, time } from './lib/figures.js'
import { BWRAP, escalate, inGitProject, PRESET, sessionIn } from './lib/project.js'

const SESSIONS = Number(process.env.DECISION_SESSIONS ?? 1000)
const CALLS_PER_SESSION = 100
const COMMANDS = ['npm install', 'git fetch origin', 'cargo test 2>&1 | tail -20', 'git add -A && git commit -m "Fix"']
const TASK = { taskId: 'bench', source: 'config', allowedPaths: ['src/**', 'tests/**/*.ts', '*.md'], protectedBranches: ['release'] }

setFlagsFromString('--expose-gc')
const collectGarbage = runInNewContext('gc')

/**
 * @param {Engine} engine
 * @param {import('../npm/native/index.js').SessionFacts} session
 * @param {number} execution
 */
function decide(engine, session, execution) {
  escalate(engine, session, execution, COMMANDS[execution % COMMANDS.length] ?? '')
  engine.finish(execution, 'done')
}

async function residentMegabytes() {
  collectGarbage()
  await setImmediate()
  return process.memoryUsage.rss() / 1e6
}

await inGitProject(async ({ workspace, home }) => {
  const engine = new Engine(home, join(home, '.dsh'))
  engine.enableAutoTier({}, [PRESET])
  engine.useRunner(BWRAP)
  const governance = engine.governance()
  governance.enableGuard({}, false)
  const times = new Float64Array(SESSIONS * CALLS_PER_SESSION).fill(NaN)
  const memory = []

  for (let index = 0; index < SESSIONS; index++) {
    const session = sessionIn(workspace, `session-${index}`)
    for (let call = index * CALLS_PER_SESSION; call < (index + 1) * CALLS_PER_SESSION; call++) {
      times[call] = time(() => decide(engine, session, call))
    }
    engine.endSession(session.id)
    if ((index + 1) % Math.ceil(SESSIONS / 5) === 0) memory.push(await residentMegabytes())
  }

  const { median, p99 } = quantiles([...times])
  show('decision', `${median.toFixed(0)} µs at the median and ${p99.toFixed(0)} at p99, audit included`)
  show('resident', `${memory.map((size) => size.toFixed(1)).join(', ')} MB after each fifth of ${times.length} calls`)

  governance.observe({ workspace }, TASK.source, { ok: true, snapshot: TASK })
  for (const action of ['ADMIT_TASK', 'RUN']) governance.apply({ workspace }, action)
  const session = sessionIn(workspace, 'tasked')
  const tasked = Array.from({ length: SESSIONS }, (_, call) => time(() => decide(engine, session, times.length + call)))
  show('in a task', `${quantiles(tasked).median.toFixed(0)} µs at the median, with ${TASK.allowedPaths.length} globs`)
})
