// A host that lacks a part still boots, loses only what rests on that part, and says so once.
import { readAudit } from '../../npm/native/index.js'
import { escalated } from '../harness/index.js'
import { laterPackage } from '../later/package.js'
import { decisions, hostPerTest } from '../support/hosts.js'
import { hardReset, routineWork, unknownWork } from '../support/work.js'

const newDsh = hostPerTest()

const logged = (web) => web.output.match(/^dsh-warrant: .*/gm) ?? []

async function boot(patch, lacks) {
  const dsh = newDsh()
  await dsh.addCheckout('web', lacks && laterPackage(dsh.scratch, lacks))
  dsh.patch('web', patch)
  const web = await dsh.web()
  const session = await web.session()
  const [routine, unknown, reset] = [routineWork, unknownWork, hardReset].map((work) => work(session.project))
  return { dsh, web, session, routine: escalated(routine.call), unknown: escalated(unknown.call), reset: reset.call }
}

test('a later host with no model, no route for a plugin and no reader of the log', async () => {
  const { dsh, web, session, routine, unknown } = await boot([], ['llm', 'route', 'snapshotEvents'])
  const { steps } = await session.play([routine, unknown])
  const afterLongMessage = await session.play([routine], { prompt: 'x'.repeat(2001) })

  expect(decisions(dsh, steps)).toEqual(['allowed by rule', 'asked by classifier', 'rejected by person'])
  expect(afterLongMessage.cards).toHaveLength(1)
  expect(readAudit(dsh.scratch.dshHome).map(({ turn }) => turn)).toEqual([1, 1, 1, 2, 2])
  expect(await session.command('/warrant')).toMatch(
    /Auto tier: working.*Classifier: unavailable.*`llm`.*Approval card: unavailable.*`connection`.*Audit: working/s,
  )
  expect(logged(web).filter((line) => line.includes('service'))).toEqual([
    expect.stringContaining('`llm`'),
    expect.stringContaining('`connection`'),
  ])
})

test('the real DSH with its presets switched off allows nothing automatically, and still stops danger', async () => {
  const { web, session, routine, reset } = await boot([{ id: 'permission', disabled: true }])

  expect((await session.play([routine, reset])).cards).toHaveLength(2)
  expect(await session.command('/warrant')).toMatch(/Auto tier: unavailable.*`permissionPresets`.*\n {2}Fix: /)
  expect(logged(web)).toEqual([expect.stringContaining('`permissionPresets`')])
})

test('the real DSH with another table of presets', async () => {
  const presets = { theirs: { sandbox: 'workspace-write', approval: 'ask' } }
  const { web, session, routine } = await boot([{ id: 'permission', config: { presets } }])

  expect((await session.play([routine])).cards).toHaveLength(1)
  expect(await session.command('/warrant')).toMatch(/Auto tier: unavailable.*`theirs`.*replaced the preset table/)
  expect(logged(web)).toEqual([expect.stringContaining('no session is in the Auto tier')])
})
