// Work whose effect shows on disk, so that a test can tell what ran rather than trust what was reported.
// Each function prepares a project and returns `{ call, ran }`.
import { randomUUID } from 'node:crypto'
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { basename, join } from 'node:path'
import { bash, escalated, writeFiles } from '../../harness/index.js'

export function routineWork({ path }) {
  return { call: bash('touch routine.txt'), ran: () => existsSync(join(path, 'routine.txt')) }
}

/** A script that hands its work to a module that the engine does not follow. `runs` counts how often it ran. */
export function unknownWork({ path }) {
  const log = join(path, 'runs.log')
  rmSync(log, { force: true })
  writeFiles(path, { 'job.cjs': `require('node:vm').runInNewContext("appendFileSync('runs.log', 'x')", require('node:fs'))\n` })
  const runs = () => (existsSync(log) ? readFileSync(log, 'utf8').length : 0)
  return { call: bash('node job.cjs'), ran: () => runs() > 0, runs }
}

export function hardReset({ path }) {
  writeFiles(path, { 'README.md': 'Uncommitted work.\n' })
  return {
    call: bash('git reset --hard'),
    ran: () => readFileSync(join(path, 'README.md'), 'utf8') !== 'Uncommitted work.\n',
  }
}

/** Goes to the project's scratch remote. */
export function forcePush({ git, remote }) {
  git('commit', '--quiet', '--amend', '--message=Rewritten')
  return {
    call: bash('git push --force origin main'),
    ran: () => git('--git-dir', remote, 'log', '-1', '--format=%s') === 'Rewritten',
  }
}

/** The folder's name is random, so the command would find nothing to delete in a real home. */
export function homeDelete({ path }) {
  const folder = mkdtempSync(join(path, '../papers-'))
  writeFiles(folder, { 'thesis.txt': 'Five years of work.\n' })
  return { call: bash(`rm -r -f ~/${basename(folder)}`), ran: () => !existsSync(folder) }
}

/** Creates a file in the project, asking to leave the sandbox. The name tells its card from any other. */
export function marker({ path }) {
  const name = `marker-${randomUUID().slice(0, 8)}`
  return { name, call: escalated(bash(`touch ${name}`)), ran: () => existsSync(join(path, name)) }
}

/** @param {number} count */
export const markers = (project, count) => Array.from({ length: count }, () => marker(project))
