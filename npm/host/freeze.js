// Ends what is still going on when a task is completed or blocked: the cards that wait, and the background jobs.
//
// Another process may be the one that moves the task, and tells nobody. So each is checked for as long as it lasts.
import { setTimeout as sleep } from 'node:timers/promises'
import { contained, listen, messageOf, warn } from './process.js'
import { sessionFacts } from './sessions.js'
import { callerOf } from './tasks.js'

/** @import { Agent, ApprovalRequest, Context, Job } from './types.js' */
/** @import { Caller, Engine, Governance } from '../native/index.js' */

const CHECK_MS = 250
/** DSH kills a job that has not ended within a few seconds. */
const STOP_MS = 10_000
/** These only run agents, whose calls the task denies. One of them may be the agent that ends the task. */
const AGENT_JOBS = ['subagent', 'workflow']

/**
 * Resolves if the request's task is frozen before its signal aborts.
 * @param {Context} ctx
 * @param {Engine} engine
 * @param {number} ticket
 * @param {ApprovalRequest} request
 * @returns {Promise<'cancelled'>}
 */
export function withdrawal(ctx, engine, ticket, { agent, signal }) {
  return new Promise(resolve => {
    const isDue = () => engine.withdraw(ticket, sessionFacts(ctx, agent.session))
    const timer = setInterval(() => contained(ctx, 'a card was not checked', isDue) && resolve('cancelled'), CHECK_MS)
    timer.unref()
    signal?.addEventListener('abort', () => clearInterval(timer), { once: true })
  })
}

/**
 * Makes a move. Before COMPLETE or BLOCK it stops the jobs of the task's sessions, so that the files stay as compared.
 * @param {Context} ctx
 * @param {Governance} governance
 * @param {Caller} caller
 * @param {string} action
 */
export async function moveTask(ctx, governance, caller, action) {
  if (governance.wouldFreeze(caller, action)) {
    const folder = governance.folderOf(caller)
    const agents = ctx.get('agents')?.list?.() ?? []
    const isOfTask = (/** @type {Agent} */ agent) => governance.folderOf(callerOf(ctx, agent.session)) === folder
    await Promise.all(agents.filter(isOfTask).map(agent => stopJobs(ctx, agent)))
  }
  return governance.applyAsync(caller, action)
}

/**
 * Follows each agent that a call leaves with a job, until it has none.
 * @param {Context} ctx
 * @param {Governance} governance
 */
export function followJobs(ctx, governance) {
  /** @type {Set<Agent>} */
  const followed = new Set()
  ctx.effect(() => () => followed.clear())

  /** @param {Agent} agent */
  async function follow(agent) {
    while (followed.has(agent) && jobsOf(ctx, agent).length > 0) {
      if (governance.isFrozen(callerOf(ctx, agent.session))) await stopJobs(ctx, agent)
      await sleep(CHECK_MS, undefined, { ref: false })
    }
  }

  listen(ctx, 'tools/result', ({ agent }) => {
    if (!agent || jobsOf(ctx, agent).length === 0) return
    governance.noteUnwatched(callerOf(ctx, agent.session))
    if (followed.has(agent)) return
    followed.add(agent)
    follow(agent)
      .catch(error => warn(ctx, `a background job is no longer followed: ${messageOf(error)}`))
      .finally(() => followed.delete(agent))
  })
}

/**
 * @param {Context} ctx
 * @param {Agent} agent
 */
async function stopJobs(ctx, agent) {
  const jobs = ctx.get('jobs')
  try {
    const stopping = jobsOf(ctx, agent).map(({ id, owner }) => {
      jobs?.kill(id, owner, 'the governed task is ending')
      return jobs?.wait(id, STOP_MS, owner)
    })
    await Promise.all(stopping)
  } catch (error) {
    warn(ctx, `a background job was not stopped: ${messageOf(error)}`)
  }
}

/**
 * Those that have not ended, each with its owner as DSH wants it named: the agent in 0.1, and its id from 0.2.
 * @param {Context} ctx
 * @param {Agent} agent
 */
function jobsOf(ctx, agent) {
  const isLive = (/** @type {Job} */ job) =>
    ['running', 'stopping'].includes(job.status) && !AGENT_JOBS.includes(job.kind) && (job.owner ?? job.ownerSession)
  const ownedBy = (/** @type {Agent | string} */ owner) =>
    (ctx.get('jobs')?.list(owner) ?? []).filter(isLive).map(({ id }) => ({ id, owner }))
  return [agent, agent.session.id].flatMap(ownedBy)
}
