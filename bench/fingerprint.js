// What RUN and COMPLETE cost in a git repository of many files. `FINGERPRINT_FILES` sets how many.
import { execFileSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { monitorEventLoopDelay } from 'node:perf_hooks'
import { Engine } from '../npm/native/index.js'
import { show } from './lib/figures.js'

const FILES = Number(process.env.FINGERPRINT_FILES ?? 50_000)
const FILE_BYTES = 4000
const FILES_PER_FOLDER = 50

/**
 * Writing the files leaves them in the page cache. Git only gets their names, so it stores no copy of them.
 * @param {string} workspace
 */
function populate(workspace) {
  for (let index = 0; index < FILES; index++) {
    const folder = join(workspace, `packages/package-${Math.floor(index / FILES_PER_FOLDER)}/src`)
    if (index % FILES_PER_FOLDER === 0) mkdirSync(folder, { recursive: true })
    writeFileSync(join(folder, `module-${index}.js`), Buffer.alloc(FILE_BYTES, `// ${index}\n`))
  }
  writeFileSync(join(workspace, '.gitignore'), 'node_modules/\ndist/\n*.log\n')
  execFileSync('git', ['init', '--quiet'], { cwd: workspace })
  execFileSync('git', ['add', '--intent-to-add', '.'], { cwd: workspace })
}

/** @param {string} home */
async function measure(home) {
  const caller = { workspace: join(home, 'project') }
  populate(caller.workspace)
  const governance = new Engine(home, join(home, '.dsh')).governance()
  // With no path allowed, COMPLETE has to read every file too.
  governance.observe(caller, 'config', { ok: true, snapshot: { taskId: 'bench', source: 'config', allowedPaths: [] } })
  governance.apply(caller, 'ADMIT_TASK')

  show('files', `${FILES} of ${FILE_BYTES} bytes`)
  const delay = monitorEventLoopDelay({ resolution: 1 })
  delay.enable()
  for (const action of ['RUN', 'COMPLETE']) {
    const [start, used] = [performance.now(), process.cpuUsage()]
    const result = await governance.applyAsync(caller, action)
    if (!result.ok) throw new Error(result.error.message)
    const { user, system } = process.cpuUsage(used)
    const [elapsed, busy] = [performance.now() - start, (user + system) / 1000].map(Math.round)
    show(action, `${elapsed} ms, ${busy} ms of CPU`)
  }
  delay.disable()
  show('loop stall', `${(delay.max / 1e6).toFixed(0)} ms at most`)
  show('memory', `${((process.resourceUsage().maxRSS * 1024) / 1e6).toFixed(0)} MB at most, Node included`)
}

const home = mkdtempSync(join(tmpdir(), 'dsh-warrant-bench-'))
try {
  await measure(home)
} finally {
  rmSync(home, { recursive: true, force: true })
}
