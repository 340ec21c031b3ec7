import { dshHomeOfEnvironment as dshHome, messageOf } from '../../host/process.js'
import { report } from '../output.js'
import { counted } from '../text/numbers.js'
import { parse, UsageError } from '../usage.js'
import { localTime, parseTime, TIME_HELP } from '../time.js'

const HELP = `Usage: dsh-warrant audit prune --before <time> [options]

Removes the oldest records for good, and records that it did, so that the chain still verifies.
Then it gives their space back to the disk.

Options:
      --before <time>  Keep all from this time on
      --force          Prune even if that removes the signs of an edit or a gap
      --json           Print JSON
  -h, --help           Show this help

${TIME_HELP}
`

/** @param {string[]} args */
export async function run(args) {
  const { values } = parse(HELP, {
    args,
    options: { before: { type: 'string' }, force: { type: 'boolean', default: false }, json: { type: 'boolean' } },
  })
  if (values.before === undefined) throw new UsageError('say what to remove, as in --before 90d')
  const before = parseTime('--before', values.before).start

  const { pruneAudit, shrinkAudit } = await import('../../native/index.js')
  const removed = pruneAudit(dshHome(), before, values.force)
  if (typeof removed !== 'number') {
    throw new Error(`nothing was pruned, as that would hide this: ${removed.message}. To prune anyway, add --force.`)
  }
  const obstacle = obstacleTo(() => shrinkAudit(dshHome()))
  const lines = [`Removed ${counted(removed, 'record')} from before ${localTime(before)}.`]
  if (obstacle) lines.push(`The file keeps its size, and new records reuse the space: ${obstacle}.`)
  return report(values.json, { removed, before, shrunk: !obstacle }, lines)
}

/**
 * The records are gone either way, so a failure here does not fail the command.
 * @param {() => boolean} shrink
 */
function obstacleTo(shrink) {
  try {
    return shrink() ? undefined : 'it is from an earlier release, and shrinks once you prune with DSH stopped'
  } catch (error) {
    return messageOf(error)
  }
}
