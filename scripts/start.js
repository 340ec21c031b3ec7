// `npm start`: the demo, which gets the arguments.
import { runOnPinnedNode, setUp } from './lib/setup.js'

setUp()
runOnPinnedNode(['demo/main.js', ...process.argv.slice(2)])
