// `setup` between a real `plugin add` and `plugin remove`. cli/setup.test.js covers the files that it may meet.
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { AUTO_TIER, escalated } from '../../harness/index.js'
import { repository } from '../../harness/pinned.js'
import { decisions, hostPerTest } from '../support/hosts.js'
import { run } from '../support/package.js'
import { routineWork } from '../support/work.js'

const newDsh = hostPerTest()

/** Runs the command as the README has a user run it the first time. */
function command({ scratch }, profile, ...args) {
  const installed = join(scratch.dshHome, 'profiles', profile, 'node_modules/.bin/dsh-warrant')
  const result = run(installed, args, { cwd: scratch.home, env: scratch.env })
  expect(result).toMatchObject({ status: 0, stderr: '' })
  return result.stdout
}

async function playHeadless(dsh) {
  const project = dsh.scratch.project()
  const work = routineWork(project)
  const { steps } = await dsh.headless(project, [escalated(work.call)])
  return { ran: work.ran(), decisions: decisions(dsh, steps) }
}

async function presetsOnTheWeb(dsh) {
  const web = await dsh.web()
  const reply = await (await web.session()).command('/permission')
  await web.stop()
  return reply
}

test('after setup the very first run is in the Auto tier, and after removal DSH offers none', async () => {
  const dsh = newDsh()
  const { dshHome, home } = dsh.scratch
  for (const profile of ['headless', 'web']) await dsh.plugin(profile, ['add', `link:${repository}`])

  expect(command(dsh, 'headless', 'setup', '--yes').match(/New sessions start in the Auto tier/g)).toHaveLength(2)
  expect(existsSync(join(dshHome, 'settings.yaml'))).toBe(dsh.version.name === '0.1.0-rc.8')
  expect(await playHeadless(dsh)).toEqual({ ran: true, decisions: ['allowed by rule'] })
  expect(await presetsOnTheWeb(dsh)).toContain(`current preset ${AUTO_TIER} `)
  expect(command(dsh, 'web', 'setup')).toMatch(/^There is nothing to change/)

  command(dsh, 'web', 'setup', '--remove', '--yes')
  expect(existsSync(join(home, '.local/bin/dsh-warrant'))).toBe(false)
  await dsh.plugin('web', ['remove', 'dsh-warrant'])
  expect(await presetsOnTheWeb(dsh)).toBe('current preset workspace-write (available: read-only, workspace-write, danger-full-access)')
})

test('a default that was put in settings.yaml by hand is taken back too, wherever DSH has moved it', async () => {
  const dsh = newDsh()
  await dsh.addCheckout('headless')
  const patch = () => readFileSync(join(dsh.scratch.dshHome, 'profiles/headless/cordis.patch.yml'), 'utf8')
  expect((await playHeadless(dsh)).ran).toBe(true)
  expect(patch().includes(AUTO_TIER)).toBe(dsh.version.name !== '0.1.0-rc.8')
  expect(command(dsh, 'headless', 'doctor')).toContain('New sessions start in the Auto tier')

  command(dsh, 'headless', 'setup', '--remove', '--yes')

  expect(patch()).not.toMatch(/permission|sandboxed-auto/)
  expect(command(dsh, 'headless', 'doctor')).toContain('New sessions do not start in the Auto tier')
  expect((await playHeadless(dsh)).ran).toBe(false)
})
