// Reads `{ command, config }` from standard input, and prints how it was judged, in what time and in how much memory.
import { json } from 'node:stream/consumers'
import { Policy } from '../../npm/policy.js'

const { command, config } = await json(process.stdin)
const policy = new Policy(config)

const start = performance.now()
const { risk, reasons } = policy.assess(
  { tool: 'bash', arguments: { command } },
  { workspace: '/home/dev/project', home: '/home/dev' },
)
const milliseconds = performance.now() - start
const megabytes = process.resourceUsage().maxRSS / 1000
console.log(JSON.stringify({ risk, rules: reasons.map(({ rule }) => rule), milliseconds, megabytes }))
