// `npm test`: the Rust tests, then Jest, which gets the arguments.
import { fetchLaterDsh } from './lib/later-dsh.js'
import { fetchPythonTools } from './lib/python-tools.js'
import { run } from './lib/run.js'
import { runOnPinnedNode, setUp } from './lib/setup.js'

setUp()
fetchLaterDsh()
fetchPythonTools()
run('cargo', ['test', '--workspace', '--locked'])
runOnPinnedNode([
  '--experimental-vm-modules',
  '--disable-warning=ExperimentalWarning',
  'node_modules/jest/bin/jest.js',
  ...process.argv.slice(2),
])
