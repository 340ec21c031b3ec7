import { escalated } from '../harness/index.js'
import { decisions, hostPerTest } from '../support/hosts.js'
import { hardReset, routineWork, unknownWork } from '../support/work.js'

const newDsh = hostPerTest()

test('headless passes what needs no person, and refuses what does', async () => {
  const dsh = newDsh()
  await dsh.addCheckout('headless')
  const project = dsh.scratch.project()
  const [routine, unknown, reset] = [routineWork, unknownWork, hardReset].map((prepare) => prepare(project))
  const turn = await dsh.headless(project, [escalated(routine.call), escalated(unknown.call), reset.call])

  expect([routine.ran(), unknown.ran(), reset.ran()]).toEqual([true, true, false])
  expect(decisions(dsh, turn.steps)).toEqual([
    'allowed by rule',
    'allowed by classifier',
    'asked by rule',
    'unavailable',
  ])
})
