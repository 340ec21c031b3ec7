import { join, resolve } from 'node:path'
import { dshHomeOfEnvironment as dshHome } from '../../host/process.js'
import { report } from '../output.js'
import { Status } from '../status.js'
import { counted } from '../text/numbers.js'
import { parse, UsageError } from '../usage.js'

const HELP = `Usage: dsh-warrant audit backup [options] <dir>

Copies the store, with its records, tasks and approvals, to <dir>/warrant/warrant.db, and verifies the copy.
DSH can go on running. To read the copy, set DSH_HOME to <dir>.

Options:
      --json  Print JSON
  -h, --help  Show this help

Exit status: ${Status.success} if the copy is made and its chain is whole, ${Status.failure} if not, ${Status.usage} for bad usage
`

/** @param {string[]} args */
export async function run(args) {
  const { values, positionals } = parse(HELP, { args, allowPositionals: true, options: { json: { type: 'boolean' } } })
  const [folder] = positionals
  if (!folder || positionals.length > 1) throw new UsageError('expected one folder to copy the store to')

  const { backUpAudit } = await import('../../native/index.js')
  const verification = backUpAudit(dshHome(), resolve(folder))
  const { records, head, fault } = verification
  const file = join(resolve(folder), 'warrant', 'warrant.db')
  const chain = fault ? [`The chain is broken: ${fault.message}.`] : head ? [`Head: ${head}`] : []
  return report(values.json, { file, ...verification }, [`Copied ${counted(records, 'record')} to ${file}.`, ...chain], verification.ok)
}
