import { once } from 'node:events'
import { escalated } from '../../harness/index.js'
import { autoApprove, decisions, sharedHost } from '../support/hosts.js'
import { routineWork, unknownWork } from '../support/work.js'

// Longer than the test may take, so that only the cancellation can end the classification.
const host = sharedHost(autoApprove({ timeoutMs: 600_000 }))

test('cancelling during a classification ends the model call and the turn, and the session goes on', async () => {
  const session = await host.web.session()
  const [unknown, routine] = [unknownWork(session.project), routineWork(session.project)]
  const steps = host.dsh.model.script('Run the job.', [escalated(unknown.call)])
  let hungUp
  host.dsh.model.classifier = (response) => (hungUp = Promise.all([once(response, 'close'), session.cancel()]))

  await host.web.runTurn(session.id, 'Run the job.', () => Promise.reject(new Error('A card was shown.')))
  expect(hungUp).toBeDefined()
  await hungUp
  await session.play([escalated(routine.call)])

  expect(decisions(host.dsh, steps)).toEqual(['cancelled'])
  expect([unknown.ran(), routine.ran()]).toEqual([false, true])
})
