import { execFileSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'

/** @import { Engine, SessionFacts } from '../../npm/native/index.js' */

const FILES = {
  '.gitignore': 'node_modules/\ndist/\n*.log\n',
  'package.json': JSON.stringify({ scripts: { build: 'tsc', lint: 'eslint .', test: 'vitest run' } }),
  'README.md': '# Project\n',
  'src/index.ts': 'export {}\n',
  'tests/index.test.ts': 'export {}\n',
}

/**
 * Runs `work` with a scratch home folder that holds a small git project.
 * @template T
 * @param {(context: { workspace: string, home: string }) => T} work
 * @returns {Promise<Awaited<T>>}
 */
export async function inGitProject(work) {
  const home = realpathSync(mkdtempSync(join(tmpdir(), 'dsh-warrant-bench-')))
  const workspace = join(home, 'project')
  try {
    for (const [name, text] of Object.entries(FILES)) {
      mkdirSync(dirname(join(workspace, name)), { recursive: true })
      writeFileSync(join(workspace, name), text)
    }
    const author = ['-c', 'user.name=bench', '-c', 'user.email=bench@example.com', '-c', 'commit.gpgSign=false']
    for (const args of [['init'], ['add', '.'], [...author, 'commit', '--no-verify', '--message=Start']]) {
      execFileSync('git', args, { cwd: workspace, stdio: 'ignore' })
    }
    return await work({ workspace, home })
  } finally {
    rmSync(home, { recursive: true, force: true })
  }
}

export const PRESET = 'sandboxed-auto'

/** The shortest command line of a runner that takes bounds. */
export const BWRAP = ['bwrap', '--', 'true']

/** @type {(workspace: string, id: string) => SessionFacts} */
export const sessionIn = (workspace, id) => {
  return { id, root: id, turn: 1, workspace, preset: PRESET, child: false, hostAuto: false, fullAccess: false, canAsk: true }
}

/**
 * Takes a routine escalation through both gates, and leaves it running.
 *
 * @param {Engine} engine
 * @param {SessionFacts} session
 * @param {number} execution
 * @param {string} command
 */
export function escalate(engine, session, execution, command) {
  const escalation = { sandbox_permissions: 'danger-full-access', justification: 'It needs the network.' }
  const parameters = ['command', 'workdir', ...Object.keys(escalation)]
  const call = { execution, id: `call-${execution}`, tool: 'bash', arguments: { command, ...escalation }, parameters }
  const reason = `escalate sandbox to ${escalation.sandbox_permissions}: ${escalation.justification}`
  engine.screen(call, session)
  engine.guard(call, session)
  const request = { call: call.id, tool: call.tool, reason, userMessage: 'Fix the build.', held: execution }
  if (!['allow', 'narrow'].includes(engine.request(request, session).kind)) throw new Error(`${command} was not allowed`)
}
