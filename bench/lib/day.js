// A busy day, as the engine would record it. No command is run.
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { snapshottingAgent } from '../../harness/engine.js'
import { Engine } from '../../npm/native/index.js'
import { BWRAP, escalate, PRESET, sessionIn } from './project.js'

const ROUTINE = ['git status', 'npm test', 'npm run build', 'git diff --stat']
const SCRIPT = Array.from({ length: 20 }, (_, step) => `echo step ${step}`).join('\n')
/** One call in so many is refused, and as many rewrite a file. */
const RARITY = 20

/**
 * @param {string} home
 * @param {string} workspace
 * @param {number} calls
 */
export async function writeDay(home, workspace, calls) {
  const engine = new Engine(home, join(home, '.dsh'))
  engine.enableAutoTier({}, [PRESET])
  engine.useRunner(BWRAP)
  const act = snapshottingAgent(home, workspace)
  for (let call = 0; call < calls; call++) {
    const session = sessionIn(workspace, `today-${Math.floor(call / 100)}`)
    if (call % RARITY === 0) {
      // Each differs, so that the report must find the dangerous line of each.
      const command = `${SCRIPT}\ngit push --force origin topic-${call}\n${SCRIPT}`
      engine.screen({ execution: call, id: `call-${call}`, tool: 'bash', arguments: { command } }, { ...session, canAsk: false })
    } else if (call % RARITY === 1) {
      const file = `src/part-${call % 100}.ts`
      await act(`echo ${call} > ${file}`, () => writeFileSync(join(workspace, file), `${call}\n`))
    } else {
      escalate(engine, session, call, ROUTINE[call % ROUTINE.length] ?? '')
    }
    engine.finish(call, '')
  }
}
