// Drives the engine as DSH would, where a real DSH would only add time.
import { join } from 'node:path'
import { snapshot } from '../npm/host/snapshots.js'
import { Engine } from '../npm/native/index.js'

/**
 * Returns a function that has `work` stand for a shell command, with a snapshot before and after. The command is not run.
 * @param {string} home
 * @param {string} workspace
 */
export function snapshottingAgent(home, workspace) {
  const engine = new Engine(home, join(home, '.dsh'))
  engine.configureSnapshots({})
  const session = { id: 's', root: 's', child: false, turn: 1, workspace, hostAuto: false, fullAccess: true, canAsk: false }
  let executions = 0

  /** @type {(command: string, work: () => unknown) => Promise<void>} */
  return async (command, work) => {
    const execution = ++executions
    engine.guard({ execution, id: 'call', tool: 'bash', arguments: { command }, parameters: ['workdir'] }, session)
    await snapshot(engine, execution, 'before', () => session)
    work()
    await snapshot(engine, execution, 'after', () => session)
    engine.finish(execution, '')
  }
}
