// A call with five ignored targets, under a task, in a repository of many files. `IGNORED_FILES` sets how many.
import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { Engine } from '../npm/native/index.js'
import { quantiles, show, time } from './lib/figures.js'
import { inGitProject, PRESET, sessionIn } from './lib/project.js'

const FILES = Number(process.env.IGNORED_FILES ?? 100_000)
const CALLS = 55
const TRACKED = 'dist/kept.js'

/**
 * The files are in the index alone, which is all of them that a call's judge looks at.
 * @param {string} workspace
 */
function populate(workspace) {
  const git = (/** @type {string[]} */ args, input = '') => execFileSync('git', args, { cwd: workspace, input, encoding: 'utf8' })
  const blob = git(['hash-object', '-w', '--stdin']).trim()
  const paths = Array.from({ length: FILES }, (_, index) => `packages/package-${Math.floor(index / 50)}/src/module-${index}.js`)
  git(['update-index', '--index-info'], [TRACKED, ...paths.sort()].map((path) => `100644 ${blob}\t${path}\n`).join(''))
}

await inGitProject(({ workspace, home }) => {
  populate(workspace)
  const engine = new Engine(home, join(home, '.dsh'))
  engine.enableAutoTier({}, [PRESET])
  const governance = engine.governance()
  governance.enableGuard({}, false)
  governance.observe({ workspace }, 'config', { ok: true, snapshot: { taskId: 'bench', source: 'config', allowedPaths: ['src/**'] } })
  for (const action of ['ADMIT_TASK', 'RUN']) governance.apply({ workspace }, action)

  const session = sessionIn(workspace, 'session')
  /** @type {(execution: number, targets: string[]) => boolean} */
  const passes = (execution, targets) => {
    const call = { execution, id: 'call', tool: 'bash', arguments: { command: `touch ${targets.join(' ')}` }, parameters: ['command'] }
    const isPassed = engine.screen(call, session).kind === 'pass' && !engine.guard(call, session)
    engine.finish(execution, 'done')
    return isPassed
  }
  const times = Array.from({ length: CALLS }, (_, execution) =>
    time(() => {
      if (!passes(execution, [...'abcde'].map((name) => `dist/${name}${execution}.js`))) throw new Error('ignored targets were denied')
    }),
  )
  if (passes(CALLS, [TRACKED])) throw new Error('a tracked file in the ignored folder was allowed')

  const [median, first] = [quantiles(times).median, times[0] ?? NaN].map((microseconds) => (microseconds / 1000).toFixed(1))
  show('ignored', `${median} ms at the median for five targets among ${FILES} files, and ${first} after the index changes`)
})
