// Has the engine decide as many escalations as its argument says, and prints how many it allowed, and so recorded.
// It then dies as a killed DSH does, with its store open.
import { writeSync } from 'node:fs'
import { Engine } from '../../npm/native/index.js'

const { HOME, DSH_HOME } = process.env
const engine = new Engine(HOME, DSH_HOME)
engine.enableAutoTier({}, ['sandboxed-auto'])
const standing = { child: false, preset: 'sandboxed-auto', canAsk: true, hostAuto: false, fullAccess: false }
const session = { id: 'one', root: 'one', workspace: `${HOME}/project`, ...standing }
const args = { command: 'git status', sandbox_permissions: 'danger-full-access', justification: 'x' }

let allowed = 0
for (let execution = 0; execution < Number(process.argv[2]); execution++) {
  const call = { execution, id: 'call', tool: 'bash', arguments: args, parameters: Object.keys(args) }
  engine.screen(call, session)
  engine.guard(call, session)
  const reason = 'escalate sandbox to danger-full-access: x'
  if (engine.request({ call: 'call', tool: 'bash', reason }, session).kind === 'allow') allowed++
  engine.finish(execution, '')
}
writeSync(1, `${allowed}\n`)
process.reallyExit(0)
