import { join } from 'node:path'
import { repository } from '../../harness/pinned.js'
import { run, usersNode } from './package.js'

/** Runs `dsh-warrant` as the user would, in a folder. */
export const runCommand = (scratch, cwd, args) => run(usersNode, [join(repository, 'npm/cli/bin.js'), ...args], { cwd, env: scratch.env })

/** Runs a `dsh-warrant` command as the report printed it, in a real shell. */
export function runAsPrinted(scratch, cwd, line) {
  const script = `dsh-warrant() { "$NODE" "$BIN" "$@"; }; ${line}`
  return run('bash', ['-c', script], { cwd, env: { ...scratch.env, NODE: usersNode, BIN: join(repository, 'npm/cli/bin.js') } })
}
