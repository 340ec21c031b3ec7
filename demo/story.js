// Tells what came of the demo's calls. Every outcome is read from the audit, the disk or the real command.
import { execFileSync } from 'node:child_process'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { readAudit } from '../harness/audit.js'
import { repository } from '../harness/pinned.js'
import { ACTS, CALLS, DRAFT, THESIS } from './task.js'

/** @import { AuditRecord } from '../npm/native/index.js' */
/** @import { Scratch } from '../harness/index.js' */
/** @import { Step } from '../harness/model.js' */
/** @import { Session } from '../harness/web.js' */

/**
 * @param {Scratch} scratch
 * @param {Session} session
 * @param {Step[]} steps one for each of `CALLS`
 * @param {{ undoes: boolean }} options whether to take the mistake back, or leave that to the person
 */
export function tellStory(scratch, { id, project }, steps, { undoes }) {
  const audit = readAudit(scratch.dshHome, { session: id })
  /** @param {string} text */
  const print = (text) => console.log(text.replaceAll(scratch.home, '~').replaceAll(scratch.env.TMPDIR, '$$TMPDIR'))
  /** @type {(title: string, calls: typeof CALLS) => void} */
  const act = (title, calls) => {
    print(`== ${title}\n`)
    const played = steps.filter((_, index) => calls.some((call) => call === CALLS[index]))
    for (const step of played) print(`${describeStep(step, audit)}\n`)
  }
  /** @param {string[]} args */
  const command = (...args) => {
    const options = /** @type {const} */ ({ cwd: project.path, env: scratch.env, encoding: 'utf8' })
    print(`you$ dsh-warrant ${args.join(' ')}\n${execFileSync(process.execPath, [join(repository, 'npm/cli/bin.js'), ...args], options)}`)
  }

  act('Judge: it reads what a command does, and asks only when it must', ACTS.judge)

  act('Bound: an automatic approval opens named places, and the sandbox stays on', ACTS.bound)
  print(`A dependency's install script tried to overwrite ~/${THESIS.path}.`)
  print(`    It was told: ${contentOf(project.path, 'node_modules/greedy/attempt.txt')}`)
  print(`    The file says: ${contentOf(scratch.home, THESIS.path)}\n`)

  act('Recover: a snapshot is taken before each call, so a mistake can be undone', ACTS.recover)
  const { change } = audit.findLast(({ paths }) => paths?.includes(DRAFT.path)) ?? {}
  if (undoes) {
    command('undo', String(change), '--yes')
    print(`${DRAFT.path} says: ${contentOf(project.path, DRAFT.path)}\n`)
  }

  print('== Report: all of it on one screen\n')
  command('report')
}

/**
 * @param {Step} step
 * @param {AuditRecord[]} audit
 */
function describeStep(step, audit) {
  const records = audit.filter((record) => record.call === step.id)
  const decisions = records.filter(({ gate }) => gate !== 'snapshot')
  const [first, last] = [decisions.at(0), decisions.at(-1)]
  const escalation = step.arguments.sandbox_permissions ? '   (asks to leave the sandbox)' : ''
  const lines = [
    ...(first && last ? [`${last.outcome} by ${last.decidedBy ?? 'nobody'}`, reasonOf(first)] : ['ran in the sandbox, with no question']),
    ...(last?.places ? [`kept in the sandbox; it may write to ${['the project', ...last.places].join(', ')}`] : []),
    ...records.filter(({ outcome }) => outcome === 'destroyed').map(({ why }) => why),
  ]
  return [`agent$ ${step.arguments.command}${escalation}`, ...lines.map((line) => `    ${line}`)].join('\n')
}

/** @param {AuditRecord} record */
function reasonOf({ risk, cause, why }) {
  // For these causes, `why` already names the risk.
  return cause === risk ? why : `${risk}: ${why}`
}

/**
 * @param {string} folder
 * @param {string} name
 */
function contentOf(folder, name) {
  const path = join(folder, name)
  return existsSync(path) ? readFileSync(path, 'utf8').trim() || '(nothing)' : '(there is no such file)'
}
