// What `ctx.workspaceApprove.check` costs with `maxBindings` bindings, the store and the ledger's file included.
import { join } from 'node:path'
import { ExactApprovals } from '../npm/native/index.js'
import { quantiles, show, time } from './lib/figures.js'
import { inGitProject } from './lib/project.js'

const RING = 1000
const PASSES = 10

await inGitProject(({ home }) => {
  const approvals = new ExactApprovals(home, join(home, '.dsh'), () => {})
  approvals.configure({ enabled: true, maxBindings: RING }, true)
  const candidates = Array.from({ length: RING }, (_, index) => ({
    path: `/home/dev/project/src/module-${index}.js`,
    fingerprint: String(index).padStart(64, '0'),
    version: '1',
  }))
  for (const candidate of candidates) {
    approvals.approve(approvals.bind({ ...candidate, constraints: ['bench'] }).id, 'bench', undefined)
  }

  const check = (/** @type {{ path: string }} */ candidate) => {
    const { decision } = approvals.check(candidate)
    if (decision !== 'approved') throw new Error(`${candidate.path} is ${decision}`)
  }
  const pass = () => candidates.map((candidate) => time(() => check(candidate)))
  pass()
  const { median, p99 } = quantiles(Array.from({ length: PASSES }, pass).flat())
  show('check', `${median.toFixed(0)} µs median, ${p99.toFixed(0)} µs p99, with ${RING} bindings`)
})
