// Snapshots of a clean clone, beside `git status` and a shadow repository: `git add -A && git write-tree` with a git
// folder and an index of its own.
import { execFileSync } from 'node:child_process'
import { randomBytes } from 'node:crypto'
import { copyFileSync, mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { monitorEventLoopDelay } from 'node:perf_hooks'
import { setTimeout as sleep } from 'node:timers/promises'
import { snapshottingAgent } from '../harness/engine.js'
import { quantiles, show, time } from './lib/figures.js'

const SIZES = (process.env.SNAPSHOT_FILES ?? '10000,100000').split(',').map(Number)
const CALLS = Number(process.env.SNAPSHOT_CALLS ?? 1000)
const FILES_PER_FOLDER = 25
const ROUNDS = 9
const FIRST_ROUNDS = 5

/** @param {number} index */
const pathOf = (index) => `src/${Math.floor(index / FILES_PER_FOLDER ** 2)}/${Math.floor(index / FILES_PER_FOLDER)}/${index}.js`
/** 4,000 bytes that compress about as well as source code does. */
const source = () => randomBytes(500).toString('hex').repeat(4)
/** @param {number[]} samples */
const median = (samples) => quantiles(samples).median

/**
 * @param {string} home
 * @param {number} files
 */
async function measure(home, files) {
  const [origin, workspace, shadow] = [join(home, 'origin'), join(home, 'project'), join(home, 'shadow')]
  /** @type {(cwd: string, args: string[], input?: string) => unknown} */
  const git = (cwd, args, input) => execFileSync('git', args, { cwd, input, env: { PATH: process.env.PATH, HOME: home } })
  const blobs = Array.from({ length: files }, (_, index) => `M 100644 inline ${pathOf(index)}\ndata 4000\n${source()}\n`)
  git(home, ['init', '--quiet', '--bare', '--initial-branch=main', origin])
  git(origin, ['fast-import', '--quiet', '--depth=0'], `commit refs/heads/main\ncommitter b <b@example.com> 0 +0000\ndata 0\n${blobs.join('')}`)
  git(home, ['clone', '--quiet', origin, workspace])
  // Git reads a file again for as long as it is no older than the index.
  await sleep(1100)
  git(workspace, ['status'])

  git(home, ['init', '--quiet', '--bare', shadow])
  mkdirSync(join(shadow, 'objects/info'), { recursive: true })
  writeFileSync(join(shadow, 'objects/info/alternates'), join(origin, 'objects'))
  copyFileSync(join(workspace, '.git/index'), join(shadow, 'index'))
  const shadowSnapshot = () => [['add', '-A'], ['write-tree']].map((args) => git(workspace, ['--git-dir', shadow, '--work-tree=.', ...args]))
  shadowSnapshot()
  const status = median(Array.from({ length: ROUNDS }, () => time(() => git(workspace, ['status'])))) / 1000

  const stalls = monitorEventLoopDelay({ resolution: 1 })
  const firsts = []
  for (let round = 0; round < FIRST_ROUNDS; round++) {
    const newcomer = snapshottingAgent(mkdtempSync(join(home, 'user-')), workspace)
    // A read takes no snapshot, and pays for opening the audit.
    await newcomer('ls', () => {})
    stalls.enable()
    firsts.push(await snapshotTime(newcomer))
    stalls.disable()
  }
  const first = median(firsts)

  const call = snapshottingAgent(home, workspace)
  await snapshotTime(call)
  const [ours, theirs] = /** @type {[number[], number[]]} */ ([[], []])
  for (let round = 0; round < ROUNDS; round++) {
    writeFileSync(join(workspace, pathOf(round)), source())
    ours.push(await snapshotTime(call))
    theirs.push(time(shadowSnapshot) / 1000)
  }
  show('files', `${files} of 4000 bytes`)
  show('first', `${first.toFixed(0)} ms beside git status's ${status.toFixed(0)}: ${(first / status).toFixed(1)} of them`)
  show('later', `${median(ours).toFixed(0)} ms beside the shadow repository's ${median(theirs).toFixed(0)}: ${(median(theirs) / median(ours)).toFixed(1)} times faster`)
  show('loop stall', `${(stalls.max / 1e6).toFixed(0)} ms at most`)

  if (files !== SIZES[0]) return
  const before = bytesIn(join(home, '.dsh/warrant/snapshots'))
  for (let index = 0; index < CALLS; index++) await call('make', () => writeFileSync(join(workspace, pathOf(index % files)), source()))
  show('growth', `${((bytesIn(join(home, '.dsh/warrant/snapshots')) - before) / 2 ** 20).toFixed(1)} MB for ${CALLS} calls that each edit one file`)
}

/**
 * How long the snapshot before a call takes.
 * @param {ReturnType<typeof snapshottingAgent>} call
 */
async function snapshotTime(call) {
  const began = performance.now()
  let took = 0
  await call('make', () => (took = performance.now() - began))
  return took
}

/** @param {string} folder */
function bytesIn(folder) {
  return readdirSync(folder, { recursive: true, encoding: 'utf8' }).reduce((sum, name) => sum + statSync(join(folder, name)).blocks * 512, 0)
}

for (const files of SIZES) {
  const home = realpathSync(mkdtempSync(join(tmpdir(), 'dsh-warrant-bench-')))
  await measure(home, files).finally(() => rmSync(home, { recursive: true, force: true }))
}
