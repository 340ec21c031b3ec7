// Fetches the real ruff and pytest, with which a test works through a governed task.
import { join } from 'node:path'
import { hostFolder, pythonToolsFolder } from '../../harness/pinned.js'
import { makeOnce, succeeds } from './cache.js'

export function fetchPythonTools() {
  makeOnce(pythonToolsFolder, (scratch) => {
    const requirements = join(hostFolder, 'python-tools.txt')
    const install = ['install', '--quiet', '--no-deps', '--only-binary=:all:', '--target=tools', '--requirement', requirements]
    return succeeds(scratch, 'python3', '-m', 'pip', ...install) ? join(scratch, 'tools') : undefined
  })
}
