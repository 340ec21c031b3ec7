import { execFileSync, spawnSync } from 'node:child_process'
import { generateKeyPairSync } from 'node:crypto'
import { chmodSync } from 'node:fs'
import { join } from 'node:path'
import { Engine } from '../../npm/native/index.js'
import { Scratch, writeFiles } from '../../harness/index.js'
import { usersNode } from '../support/package.js'
import { CLI, runTask } from '../support/tasks.js'

const scratch = new Scratch()
afterAll(() => scratch.remove())

/** A project whose task, limited to `src`, is running. */
async function running() {
  const { path, git } = scratch.project({ 'src/index.js': '' })
  git('switch', '--quiet', '--create', 'task/42')
  const task = (...args) => runTask(args, { cwd: path, env: scratch.env })
  await task('start', '--allow', 'src/**', 'x')
  const governance = new Engine(scratch.home, scratch.dshHome).governance()
  const move = (...actions) => actions.forEach((action) => expect(governance.apply({ workspace: path }, action).ok).toBe(true))
  move('ADMIT_TASK', 'RUN')
  const commit = (message, files = {}) => {
    writeFiles(path, files)
    git('add', '--all')
    git('commit', '--quiet', '--message', message)
  }
  return { path, git, task, move, commit }
}

test('a review prints neither a .env nor a private key, from the workspace or from a commit', async () => {
  const { path, git, task, commit } = await running()
  const newKey = () => generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey.export({ type: 'pkcs8', format: 'pem' })
  const [gone, kept, inCode] = [newKey(), newKey(), newKey()]
  commit('Add', { 'src/old/.env': 'DB_PASSWORD=first-Zq81xw0Lp\n', 'src/old/notes.txt': `Plain words\n${gone}` })
  git('rm', '--quiet', '-r', 'src/old')
  commit('Use second-Kd72mv9Rt')
  writeFiles(path, { 'src/.env': 'DB_PASSWORD=second-Kd72mv9Rt\n', 'src/id_ecdsa': kept, 'src/index.js': `key = \`${inCode}\`\n` })

  const { stdout } = await task('review', '--markdown')
  expect(stdout).toContain('`added    src/.env (holds credentials, so no diff)`')
  expect(stdout).toMatch(/### Commits \(2\)\n\n- `[0-9a-f]{10} Add`\n[^]*\n\+Plain words\n/)
  const keyLines = [gone, kept, inCode].flatMap((key) => key.split('\n').slice(1, -2))
  expect(['first-Zq81xw0Lp', 'second-Kd72mv9Rt', ...keyLines].filter((secret) => stdout.includes(secret))).toEqual([])
})

test('as a pre-push hook, verify lets the accepted branch out and no other', async () => {
  const { path, git, task, move, commit } = await running()
  git('switch', '--quiet', '--create', 'other')
  commit('Other', { 'stray.txt': 'x' })
  git('switch', '--quiet', 'task/42')
  commit('Work', { 'src/index.js': 'work\n' })
  move('COMPLETE', 'SUBMIT_REVIEW')
  await task('accept', '--by', 'reviewer')
  writeFiles(path, { '.git/hooks/pre-push': `#!/bin/sh\nexec '${usersNode}' '${CLI}' task verify\n` })
  chmodSync(join(path, '.git/hooks/pre-push'), 0o755)

  const options = { cwd: path, env: scratch.env, encoding: 'utf8' }
  const push = (branch) => spawnSync('git', ['push', 'origin', branch], options)
  expect(push('other')).toMatchObject({ status: 1, stderr: expect.stringContaining('did not show: stray.txt in ') })
  expect(push('task/42').status).toBe(0)
  expect(execFileSync('git', ['ls-remote', 'origin', 'other'], options)).toBe('')
})
