import { homedir } from 'node:os'
import { dshHomeOfEnvironment as dshHome } from '../../host/process.js'
import { report } from '../output.js'
import { reportAsMarkdown } from '../report/markdown.js'
import { reportAsText } from '../report/text.js'
import { Status } from '../status.js'
import { parseTime, TIME_HELP } from '../time.js'
import { parse, UsageError } from '../usage.js'

export const summary = 'Sum up the last day: what was refused, what was lost and what changed'

const DEFAULT_SINCE = '24h'

const HELP = `Usage: dsh-warrant report [options]

Sums up what agents did in each workspace: first what needs you, then unsaved work that was destroyed and how to get it
back, the files that changed, and who decided what. It ends with rules that would have saved repeated questions.

Options:
      --since <time>  From this time on (default: ${DEFAULT_SINCE})
      --json          Print it as one JSON object
      --markdown      Print it as Markdown, with nothing folded
  -h, --help          Show this help

${TIME_HELP}

Exit status: ${Status.success} whatever the report says, ${Status.failure} if something could not be read, ${Status.usage} for bad usage
`

const OPTIONS = /** @type {const} */ ({
  since: { type: 'string', default: DEFAULT_SINCE },
  json: { type: 'boolean', default: false },
  markdown: { type: 'boolean', default: false },
})

/** @param {string[]} args */
export async function run(args) {
  const { values } = parse(HELP, { args, options: OPTIONS })
  if (values.json && values.markdown) throw new UsageError('expected --json or --markdown, but got both')
  const since = parseTime('--since', values.since).start
  if (since > Date.now()) throw new UsageError(`--since: '${values.since}' is in the future`)

  const { periodReport } = await import('../../native/index.js')
  const found = periodReport(homedir(), dshHome(), since)
  const lines = values.json ? [] : values.markdown ? reportAsMarkdown(found) : reportAsText(found, process.stdout.columns)
  return report(values.json, found, lines, found.problems.length === 0)
}
