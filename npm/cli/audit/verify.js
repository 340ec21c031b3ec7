import { dshHomeOfEnvironment as dshHome } from '../../host/process.js'
import { report } from '../output.js'
import { Status } from '../status.js'
import { counted } from '../text/numbers.js'
import { parse, UsageError } from '../usage.js'

/** @import { AuditVerification } from '../../native/index.js' */

const HELP = `Usage: dsh-warrant audit verify [options]

Checks that no record was edited, removed or reordered, and names the first that was.

Options:
      --head <hash>  Also require this hash, kept from an earlier run. It shows a chain that was rebuilt
      --json         Print JSON
  -h, --help         Show this help

Exit status: ${Status.success} if the chain is whole, ${Status.failure} if it is not or cannot be read, ${Status.usage} for bad usage
`

/** @param {string[]} args */
export async function run(args) {
  const { values } = parse(HELP, { args, options: { head: { type: 'string' }, json: { type: 'boolean' } } })
  const head = values.head?.trim().toLowerCase()
  if (head !== undefined && !/^[\da-f]{64}$/.test(head)) throw new UsageError('--head: expected a hash of 64 digits')

  const { verifyAudit } = await import('../../native/index.js')
  const verification = verifyAudit(dshHome(), head)
  return report(values.json, verification, describe(verification), verification.ok)
}

/** @param {AuditVerification} verification */
function describe({ records, pruned, head, fault, lacksKeptHash }) {
  if (fault) return [`The chain is broken: ${fault.message}.`]
  if (lacksKeptHash) return ['No record has that hash: the chain was rebuilt or cut short, or that record was pruned.']
  if (records === 0) return [`There are no records in ${dshHome()}.`]
  const after = pruned > 0 ? `, after ${pruned} pruned` : ''
  return [`The chain is whole: ${counted(records, 'record')}${after}.`, `Head: ${head}`]
}
