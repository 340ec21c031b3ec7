import { execFileSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'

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
