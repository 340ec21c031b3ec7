// What bounding a call adds, on a home folder with many credentials, and what masking a large result takes.
import { spawnSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { writeFiles } from '../harness/scratch.js'
import { Engine } from '../npm/native/index.js'
import { findHider } from '../npm/native/load.js'
import { quantiles, show, time } from './lib/figures.js'
import { BWRAP, escalate, inGitProject, PRESET, sessionIn } from './lib/project.js'

const ROUNDS = Number(process.env.BOUNDS_ROUNDS ?? 200)
const VALUES = 1000
const CREDENTIALS = ['.ssh/id_ed25519', '.aws/credentials', '.kube/config', '.docker/config.json', '.config/gh/hosts.yml', '.npmrc']

const median = (/** @type {(round: number) => number} */ sample) =>
  quantiles(Array.from({ length: ROUNDS }, (_, round) => sample(round))).median / 1000
const token = (/** @type {number} */ index) => `sk-${createHash('sha256').update(`${index}`).digest('base64url')}`

await inGitProject(async ({ workspace, home }) => {
  const others = Array.from({ length: 100 }, (_, index) => `folder-${index}/file`)
  writeFiles(home, Object.fromEntries([...CREDENTIALS, ...others].map((name) => [name, 'token = x\n'])))
  const session = sessionIn(workspace, 'bench')

  const [narrowing, plain] = await Promise.all(
    [true, false].map(async (narrowEscalations) => {
      const engine = new Engine(home, join(home, '.dsh'))
      engine.enableAutoTier({ narrowEscalations }, [PRESET])
      engine.useRunner(narrowEscalations ? BWRAP : [])
      if (narrowEscalations) await engine.survey(session).run()
      return engine
    }),
  )
  if (!narrowing || !plain) return
  const bounded = median((round) =>
    time(() => {
      escalate(narrowing, session, round, 'npm install')
      narrowing.bounds(round)?.apply(BWRAP)
      narrowing.boundsNote(round, 'added 1 package', false, session)
      narrowing.finish(round, '')
    }),
  )
  const unbounded = median((round) => time(() => (escalate(plain, session, round, 'npm install'), plain.finish(round, ''))))
  show('bounding', `${(bounded - unbounded).toFixed(2)} ms more for each call, at the median`)

  const hider = findHider()
  if (hider && spawnSync(hider, ['--', 'true']).status === 0) {
    const hidden = CREDENTIALS.map((name) => join(home, name))
    const start = (/** @type {string} */ program, /** @type {string[]} */ args) => median(() => time(() => spawnSync(program, args)))
    show('Landlock', `${(start(hider, [...hidden, '--', 'true']) - start('true', [])).toFixed(2)} ms more to start a command`)
  }

  writeFiles(workspace, { '.env': Array.from({ length: VALUES }, (_, index) => `KEY_${index}=${token(index)}\n`).join('') })
  await narrowing.survey(session).run()
  const source = readFileSync(new URL('../npm/native/binding.d.ts', import.meta.url), 'utf8')
  const output = Array.from({ length: VALUES }, (_, index) => `${source.slice(index * 20).slice(0, 1000)}${token(index)}\n`).join('')
  const markers = (narrowing.mask(0, output, workspace) ?? '').split('[secret:').length - 1
  const masking = median(() => time(() => narrowing.mask(0, output, workspace)))
  show('masking', `${masking.toFixed(2)} ms for ${(output.length / 1e6).toFixed(1)} MB with ${markers} of ${VALUES} values`)

  const began = performance.now()
  for (let round = 0; round < ROUNDS; round++) await narrowing.survey(session).run()
  show('survey', `${((performance.now() - began) / ROUNDS).toFixed(2)} ms, off the event loop, before and after each call`)
})
