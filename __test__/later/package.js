// Stands in for the DSH versions that cannot be installed. The real DSH 0.2.1 loads a package whose rows are this
// checkout's, each handed a context that has the later shapes in place of its own.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { writeFiles } from '../../harness/index.js'
import { repository } from '../../harness/pinned.js'

const read = (path) => readFileSync(join(repository, path), 'utf8')
const urlOf = (path) => JSON.stringify(pathToFileURL(join(repository, path)))

/**
 * @param {string[]} lacks what the host is to be without: a service's name, or `route`
 * @returns {string} the package's folder
 */
export function laterPackage(scratch, lacks = []) {
  const folder = join(scratch.root, 'later')
  const { name, version, type, dsh, exports } = JSON.parse(read('package.json'))
  const rows = Object.values(exports).map((entry) => entry.default ?? entry).filter((path) => path.startsWith('./npm/rows/'))
  const rowOn = (path) => `import row from ${urlOf(path)}
    import { onLaterHost } from ${urlOf('__test__/later/context.js')}
    export default onLaterHost(row, ${JSON.stringify(lacks)})`

  writeFiles(folder, {
    'package.json': JSON.stringify({ name, version, type, dsh, exports }),
    'cordis.patch.yml': read('cordis.patch.yml'),
    ...Object.fromEntries([exports['.'].default, ...rows].map((path) => [path, rowOn(path)])),
    [exports['./client'].default]: read(exports['./client'].default),
  })
  return folder
}
