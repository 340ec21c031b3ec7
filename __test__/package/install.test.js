import { appendFileSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { AUTO_TIER, escalated, Scratch } from '../../harness/index.js'
import { repository } from '../../harness/pinned.js'
import { hiderPath } from '../../npm/native/load.js'
import { targetDirectory } from '../../scripts/lib/addon.js'
import { decisions, hostPerTest } from '../support/hosts.js'
import { gitUrl, hideRust, release, run, snapshot } from '../support/package.js'
import { routineWork } from '../support/work.js'

const COMPILE_TIMEOUT_MS = 15 * 60_000

/** Optimising is most of an install's time, and none of what can go wrong with it. */
const UNOPTIMISED = `
[profile.dev.package]
warrant-policy.opt-level = 0
warrant-secrets.opt-level = 0
warrant-shell.opt-level = 0
`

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

/** A package manager may drop a file's mode, and Landlock would then hide nothing. */
function expectHiderToRun({ scratch }) {
  const hider = join(scratch.dshHome, 'profiles/web/node_modules/dsh-warrant/npm/native', basename(hiderPath))
  if (process.platform === 'linux') expect(statSync(hider).mode & 0o100).toBe(0o100)
}

const APPROVED = { cards: 0, ran: true, decisions: ['allowed by rule'] }

describe('with no Rust', () => {
  const maintainer = new Scratch()
  let clone, released, dsh

  beforeAll(() => {
    clone = snapshot(maintainer)
    released = release(maintainer, clone)
    expect(released).toMatchObject({ status: 0 })
  })
  afterAll(() => maintainer.remove())

  beforeEach(() => {
    dsh = newDsh()
    hideRust(dsh.scratch)
    expect(() => run('cargo', ['--version'], { env: dsh.scratch.env })).toThrow('ENOENT')
  })

  test.each([
    ['branch', () => 'prebuilt'],
    ['commit', () => released.commit],
  ])('the prebuilt %s installs with no build permission, and approves a routine escalation', async (_, ref) => {
    await dsh.plugin('web', ['add', `${gitUrl(clone.path)}#${ref()}`])

    expectHiderToRun(dsh)
    expect(await playRoutineEscalation(dsh)).toEqual(APPROVED)
  })

  test('the tarball installs, approves a routine escalation, brings the command and can be removed', async () => {
    await dsh.plugin('web', ['add', released.tarball])
    expectHiderToRun(dsh)
    expect(await playRoutineEscalation(dsh)).toEqual(APPROVED)

    const link = join(dsh.scratch.home, 'dsh-warrant')
    symlinkSync(join(dsh.scratch.dshHome, 'profiles/web/node_modules/.bin/dsh-warrant'), link)
    const { version } = JSON.parse(readFileSync(join(repository, 'package.json'), 'utf8'))
    expect(run(link, ['--version'], { env: dsh.scratch.env }).stdout).toBe(`${version}\n`)
    expect(run(link, ['check', 'pwd'], { env: dsh.scratch.env })).toMatchObject({ status: 0, stderr: '' })

    await dsh.plugin('web', ['remove', 'dsh-warrant'])
    expect(await playRoutineEscalation(dsh)).toEqual({ cards: 1, ran: false, decisions: [] })
  })
})

test(
  'the source builds from git, installs and approves a routine escalation',
  async () => {
    const dsh = newDsh()
    const { path, git } = snapshot(dsh.scratch)
    appendFileSync(join(path, '.cargo/config.toml'), UNOPTIMISED)
    const manifest = JSON.parse(readFileSync(join(path, 'package.json'), 'utf8'))
    manifest.scripts.prepare += ' --profile=dev'
    writeFileSync(join(path, 'package.json'), JSON.stringify(manifest))
    git('commit', '--quiet', '--all', '--message=Build quickly')
    const url = `${gitUrl(path)}#${git('rev-parse', 'HEAD')}`
    // The dependencies are already there, so only our own crates are compiled.
    const env = { CARGO_TARGET_DIR: targetDirectory() }
    await dsh.plugin('web', ['add', url, `--allow-build=dsh-warrant@${url}`], env)

    expectHiderToRun(dsh)
    expect(await playRoutineEscalation(dsh)).toEqual(APPROVED)
  },
  COMPILE_TIMEOUT_MS,
)
