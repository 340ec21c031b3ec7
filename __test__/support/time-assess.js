// Reads `{ command, config }` from standard input, and prints the command's risk and how long `assess` took.
import { json } from 'node:stream/consumers'
import { Policy } from '../../npm/native/index.js'

const { command, config } = await json(process.stdin)
const policy = new Policy(config)

const start = performance.now()
const { risk } = policy.assess(
  { tool: 'bash', arguments: { command } },
  { workspace: '/home/dev/project', home: '/home/dev' },
)
console.log(JSON.stringify({ risk, milliseconds: performance.now() - start }))
