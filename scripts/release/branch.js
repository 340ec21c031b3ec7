// The branch `prebuilt`, each of whose commits is one release's package.
import { rmSync } from 'node:fs'
import { outputOf, run } from '../lib/run.js'

const BRANCH = 'refs/heads/prebuilt'
const PUBLISHED = 'refs/remotes/origin/prebuilt'

/**
 * Leaves the checkout and its index alone.
 *
 * @param {string} folder
 * @param {string[]} files those of the folder that belong in the package
 * @param {string} version
 * @returns {string} the new commit
 */
export function commitPrebuilt(folder, files, version) {
  const index = `${folder}.index`
  const gitDir = outputOf('git', ['rev-parse', '--absolute-git-dir'])
  const env = { ...process.env, GIT_DIR: gitDir, GIT_WORK_TREE: folder, GIT_INDEX_FILE: index }
  rmSync(index, { force: true })
  run('git', ['update-index', '--add', '--', ...files], { cwd: folder, env })
  const tree = outputOf('git', ['write-tree'], { cwd: folder, env })
  rmSync(index)

  // Users' lockfiles name earlier releases by commit, so those must stay reachable. An unpushed build is replaced.
  const published = outputOf('git', ['for-each-ref', '--format=%(objectname)', PUBLISHED])
  const message = `Release ${version}\n\nBuilt from ${outputOf('git', ['rev-parse', 'HEAD'])}.`
  const commit = outputOf('git', ['commit-tree', tree, '-m', message, ...(published ? ['-p', published] : [])])
  run('git', ['update-ref', BRANCH, commit])
  return commit
}
