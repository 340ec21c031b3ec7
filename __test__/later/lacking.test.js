// A later host that has dropped a part still boots, loses only what rests on that part, and says so once.
import { readAudit } from '../../harness/audit.js'
import { escalated } from '../../harness/index.js'
import { decisions, hostPerTest } from '../support/hosts.js'
import { routineWork, unknownWork } from '../support/work.js'
import { laterPackage } from './package.js'

const newDsh = hostPerTest()

test('a later host with no model, no route for a plugin and no reader of the log', async () => {
  const dsh = newDsh()
  await dsh.addCheckout('web', laterPackage(dsh.scratch, ['llm', 'route']))
  const web = await dsh.web()
  const session = await web.session()
  const [routine, unknown] = [routineWork, unknownWork].map((work) => escalated(work(session.project).call))
  const { steps } = await session.play([routine, unknown])
  const afterLongMessage = await session.play([unknown], { prompt: 'x'.repeat(2001) })

  expect(decisions(dsh, steps)).toEqual(['allowed by rule', 'asked by classifier', 'rejected by person'])
  expect(decisions(dsh, afterLongMessage.steps)).toEqual(['asked by rule', 'rejected by person'])
  expect(readAudit(dsh.scratch.dshHome).map(({ turn }) => turn)).toEqual([1, 1, 1, 2, 2])
  expect(await session.command('/warrant')).toMatch(
    /Auto tier: working.*Classifier: unavailable.*`llm`.*Approval card: unavailable.*`connection`.*Audit: working/s,
  )
  expect(web.output.match(/^dsh-warrant: .*service.*/gm)).toEqual([
    expect.stringContaining('`llm`'),
    expect.stringContaining('`connection`'),
  ])
})
