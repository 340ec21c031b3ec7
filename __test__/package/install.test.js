import { readFileSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { AUTO_TIER, escalated } from '../harness/index.js'
import { repository } from '../harness/pinned.js'
import { decisions, hostPerTest } from '../support/hosts.js'
import { gitSnapshot, pack, run } from '../support/package.js'
import { routineWork } from '../support/work.js'

/** Enough for a first release build on a small machine. */
const COMPILE_TIMEOUT_MS = 30 * 60_000

const newDsh = hostPerTest()

async function playRoutineEscalation(dsh) {
  dsh.defaultPreset(AUTO_TIER)
  const web = await dsh.web()
  const session = await web.session()
  const work = routineWork(session.project)
  const { cards, steps } = await session.play([escalated(work.call)])
  await web.stop()
  return { cards: cards.length, ran: work.ran(), decisions: decisions(dsh, steps) }
}

const APPROVED = { cards: 0, ran: true, decisions: ['allowed by rule'] }

test('the tarball installs, approves a routine escalation, brings the command and can be removed', async () => {
  const dsh = newDsh()
  await dsh.plugin('web', ['add', pack(dsh.scratch)])
  expect(await playRoutineEscalation(dsh)).toEqual(APPROVED)

  const link = join(dsh.scratch.home, 'dsh-warrant')
  symlinkSync(join(dsh.scratch.dshHome, 'profiles/web/node_modules/.bin/dsh-warrant'), link)
  const { version } = JSON.parse(readFileSync(join(repository, 'package.json'), 'utf8'))
  expect(run(link, ['--version'], { env: dsh.scratch.env }).stdout).toBe(`${version}\n`)
  expect(run(link, ['check', 'pwd'], { env: dsh.scratch.env })).toMatchObject({ status: 0, stderr: '' })

  await dsh.plugin('web', ['remove', 'dsh-warrant'])
  expect(await playRoutineEscalation(dsh)).toEqual({ cards: 1, ran: false, decisions: [] })
})

test(
  'a git URL builds, installs and approves a routine escalation',
  async () => {
    const dsh = newDsh()
    const url = gitSnapshot(dsh.scratch)
    // Kept between runs, so that only our own crates are compiled again.
    const env = { CARGO_TARGET_DIR: join(repository, 'target/git-install') }
    await dsh.plugin('web', ['add', url, `--allow-build=dsh-warrant@${url}`], env)

    expect(await playRoutineEscalation(dsh)).toEqual(APPROVED)
  },
  COMPILE_TIMEOUT_MS,
)
