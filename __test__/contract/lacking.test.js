// A host that lacks a part still boots, loses only what rests on that part, and says so once.
import { AUTO_TIER, escalated } from '../../harness/index.js'
import { hostPerTest } from '../support/hosts.js'
import { hardReset, routineWork } from '../support/work.js'

const newDsh = hostPerTest()

const logged = (web) => web.output.match(/^dsh-warrant: .*/gm) ?? []

async function boot(patch, defaultPreset = AUTO_TIER) {
  const dsh = newDsh()
  await dsh.addCheckout('web')
  dsh.patch('web', patch)
  dsh.defaultPreset(defaultPreset)
  const web = await dsh.web()
  const session = await web.session()
  const [routine, reset] = [routineWork, hardReset].map((work) => work(session.project))
  return { web, session, routine: escalated(routine.call), reset: reset.call }
}

test('the real DSH with its presets switched off allows nothing automatically, and still stops danger', async () => {
  const { web, session, routine, reset } = await boot([{ id: 'permission', disabled: true }])

  expect((await session.play([routine, reset])).cards).toHaveLength(2)
  expect(await session.command('/warrant')).toMatch(/Auto tier: unavailable.*`permissionPresets`.*\n {2}Fix: /)
  expect(logged(web)).toEqual([expect.stringContaining('`permissionPresets`')])
})

test('the real DSH with another table of presets', async () => {
  const presets = { theirs: { sandbox: 'workspace-write', approval: 'ask' } }
  const { web, session, routine } = await boot([{ id: 'permission', config: { presets } }], 'theirs')

  expect((await session.play([routine])).cards).toHaveLength(1)
  expect(await session.command('/warrant')).toMatch(/Auto tier: unavailable.*`theirs`.*replaced the preset table/)
  expect(logged(web)).toEqual([expect.stringContaining('no session is in the Auto tier')])
})
