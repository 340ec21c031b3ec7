// Reads `{ command, config }` from standard input, and prints how it was judged, in what time and in how much memory.
import { json } from 'node:stream/consumers'
import { Policy } from '../../npm/policy.js'

const { command, config } = await json(process.stdin)
const policy = new Policy(config)

// Processor time, as the engine's own bound is, so that a busy machine does not fail the test.
const start = process.cpuUsage()
const { risk, reasons } = policy.assess(
  { tool: 'bash', arguments: { command } },
  { workspace: '/home/dev/project', home: '/home/dev' },
)
const { user, system } = process.cpuUsage(start)
const milliseconds = (user + system) / 1000
const megabytes = process.resourceUsage().maxRSS / 1000
console.log(JSON.stringify({ risk, rules: reasons.map(({ rule }) => rule), milliseconds, megabytes }))
