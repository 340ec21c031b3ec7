// What the tests of governed tasks share.
import { execFile } from 'node:child_process'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { TaskBook } from '../../npm/native/index.js'
import { tool } from '../../harness/index.js'
import { repository } from '../../harness/pinned.js'
import { usersNode } from './package.js'

export const CLI = join(repository, 'npm/cli/bin.js')

export const LIMITS = { taskId: 'task-42', allowedPaths: ['src/**'], candidateBranch: 'task/42' }

export const status = () => tool('governance_status', {})
export const move = (action) => tool('governance_transition', { action })
export const write = (path) => tool('write', { file_path: path, content: 'Written by the agent.\n' })
export const toRunning = () => [move('ADMIT_TASK'), move('RUN')]

/** A patch that gives the profile an authority. */
export const governed = (limits = LIMITS) => [
  { id: 'governed-workflow', config: { authority: { source: 'config', ...limits } } },
]

/** The project's task, as the `dsh-warrant task` commands reach it. */
export const bookOf = (dsh, project) => new TaskBook(dsh.scratch.dshHome, project.path)

/** Runs `dsh-warrant task`. It does not block, as this process serves the stand-ins and keeps connections open. */
export const runTask = (args, options) =>
  new Promise((resolve) => {
    execFile(usersNode, [CLI, 'task', ...args], options, (error, stdout, stderr) =>
      resolve({ status: error?.code ?? 0, stdout, stderr }),
    )
  })

/** A project on the task's branch, whose `generate.cjs` writes out of scope where no command's text shows it. */
export function taskProject(dsh) {
  const project = dsh.scratch.project({
    '.gitignore': 'dist/\n',
    'src/index.js': '',
    'generate.cjs': `require('node:vm').runInNewContext("writeFileSync('stray.txt', 'x')", require('node:fs'))\n`,
  })
  project.git('switch', '--quiet', '--create', 'task/42')
  return { ...project, has: (path) => existsSync(join(project.path, path)) }
}

/** The code that each step was denied with, less `GOVERNANCE_DENY_`; `null` for one that was not. */
export const denials = ({ steps }) => steps.map(({ result }) => /GOVERNANCE_DENY_(\w+)/.exec(result)?.[1] ?? null)

/** What one of the two tools answered. */
export const reply = (step) => JSON.parse(step.result)
