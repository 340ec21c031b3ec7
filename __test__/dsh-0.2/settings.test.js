// DSH 0.2.1 imports settings.yaml late and into one profile, and has a page on which to switch a plugin off.
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { bash, escalated, writeFiles } from '../../harness/index.js'
import { decisions, hostPerTest } from '../support/hosts.js'
import { hardReset, routineWork } from '../support/work.js'

const newDsh = hostPerTest()

const SETTINGS = 'permission:\n  defaultPreset: sandboxed-auto\nhook-dsh-workspace-approve:\n  protect: [README.md]\n'

test('settings.yaml holds in the first run, and in a profile that DSH did not import it into', async () => {
  const dsh = newDsh()
  for (const profile of ['headless', 'web']) await dsh.addCheckout(profile)
  writeFiles(dsh.scratch.dshHome, { 'settings.yaml': SETTINGS })
  const calls = [bash('echo Changed > README.md'), escalated(bash('touch routine.txt'))]

  const first = await dsh.headless(dsh.scratch.project(), calls)
  expect(decisions(dsh, first.steps)).toEqual(['asked by rule', 'unavailable', 'allowed by rule'])
  expect(existsSync(join(dsh.scratch.dshHome, 'settings.yaml'))).toBe(false)

  const web = await dsh.web()
  const second = await (await web.session()).play(calls)
  expect(decisions(dsh, second.steps)).toEqual(['asked by rule', 'rejected by person', 'allowed by rule'])

  await web.api.changeSettings('permission', { defaultPreset: 'read-only' })
  expect(await (await web.session()).command('/permission')).toContain('current preset read-only')
})

test('the table that DSH keeps after the plugin is removed promises nothing', async () => {
  const dsh = newDsh()
  await dsh.addCheckout('web')
  const web = await dsh.web()
  const patch = join(dsh.scratch.dshHome, 'profiles/web/cordis.patch.yml')
  while (!readFileSync(patch, 'utf8').includes('defaultPreset')) await sleep(100)
  await web.stop()
  await dsh.plugin('web', ['remove', 'dsh-warrant'])

  const { options } = await (await dsh.web()).api.call('permissionPresets/catalog', {})
  expect(options.find(({ value }) => value === 'sandboxed-auto').description).toMatch(
    /^While dsh-warrant is on,.* Otherwise this is workspace-write\.$/,
  )
})

test('the Plugins page switches the bundle, or its first row, off and on again', async () => {
  const dsh = newDsh()
  await dsh.addCheckout('web')
  const web = await dsh.web()
  const { entryId } = (await web.api.call('pluginManager/listPlugins', {})).find(({ patchId }) => patchId === 'warrant')
  const switches = [
    (enabled) => web.api.call('pluginManager/setBundleEnabled', { name: 'dsh-warrant', enabled }),
    (enabled) => web.api.call('pluginManager/setPluginEnabled', { id: entryId, enabled }),
  ]
  const play = async () => {
    const session = await web.session()
    const works = [routineWork, hardReset].map((work) => work(session.project))
    await session.play(works.map(({ call }) => call))
    return works.map((work) => work.ran())
  }

  for (const [index, setEnabled] of switches.entries()) {
    await setEnabled(false)
    expect(await play()).toEqual([true, true])
    expect(web.output.match(/the plugin is switched off/g)).toHaveLength(index + 1)
    await setEnabled(true)
    expect(await play()).toEqual([true, false])
  }
})
