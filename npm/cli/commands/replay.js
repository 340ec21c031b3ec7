import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { dshHomeOfEnvironment as dshHome } from '../../host/process.js'
import { printJson, printLines } from '../output.js'
import { progressLine } from '../progress.js'
import { Status } from '../status.js'
import { counted, grouped } from '../text/numbers.js'
import { describeReplay } from '../text/replay.js'
import { visible } from '../text/visible.js'
import { parse } from '../usage.js'

export const summary = 'Say what would be decided for your past sessions, and propose rules'

const HELP = `Usage: dsh-warrant replay [options] [<path>...]

Puts the calls in DSH's session logs through today's rules. It runs nothing and changes nothing.
A path is a log, an exported ZIP file, or a folder of those (default: $DSH_HOME/sessions).

Options:
      --rules <file>  Show what would change if this were your rules file
      --home <dir>    The home folder that the sessions had, for logs from another machine
      --json          Print JSON
  -h, --help          Show this help

Exit status: ${Status.success} if every log was read, ${Status.failure} if one was not, ${Status.usage} for bad usage
`

/** @param {string[]} args */
export async function run(args) {
  const { values, positionals } = parse(HELP, {
    args,
    allowPositionals: true,
    options: {
      rules: { type: 'string' },
      home: { type: 'string', default: homedir() },
      json: { type: 'boolean' },
    },
  })

  const usual = join(dshHome(), 'sessions')
  const paths = positionals.length > 0 ? positionals : [usual].filter((path) => existsSync(path))

  const { replay } = await import('../../native/index.js')
  const progress = progressLine(process.stderr)
  const report = replay(paths, values.home, dshHome(), values.rules && resolve(values.rules), ({ session, sessions, calls }) =>
    progress.show(`Session ${grouped(session)} of ${grouped(sessions)}, ${counted(calls, 'call')} so far`),
  )
  progress.clear()

  if (values.json) printJson(report)
  else if (report.sessions > 0) printLines(describeReplay(report))
  else if (report.unread.length === 0) printLines([`There are no session logs in ${positionals.join(', ') || usual}.`])

  const unread = report.unread.map(({ path, problem }) => `cannot read ${path}: ${problem}`)
  for (const problem of [...report.warnings, ...unread]) console.error(`dsh-warrant: ${visible(problem)}`)
  return unread.length > 0 ? Status.failure : Status.success
}
