import { dshHomeOfEnvironment as dshHome } from '../../host/process.js'
import { printLines } from '../output.js'
import { agrees, hasTerminal } from '../question.js'
import { Status } from '../status.js'
import { parse } from '../usage.js'
import * as doctor from './doctor.js'

/** @import { Step } from '../setup/change.js' */

export const summary = 'Make Auto the default preset, and put this command on the PATH'

const HELP = `Usage: dsh-warrant setup [options]

Makes Auto the default preset in each DSH profile that has the plugin, puts this command on the PATH, and runs doctor.
It shows each change and asks. With no terminal and no --yes, it changes nothing.

Options:
  -y, --yes     Make the changes without asking
      --remove  Take it all back. Do this before you remove the plugin
  -h, --help    Show this help

Exit status: ${Status.success} if all is in order, ${Status.failure} if something is left undone or doctor finds a problem, ${Status.usage} for bad usage
`

/** @param {string[]} args */
export async function run(args) {
  const { values } = parse(HELP, {
    args,
    options: {
      yes: { type: 'boolean', short: 'y', default: false },
      remove: { type: 'boolean', default: false },
    },
  })
  // As in crates/dsh/src/agent_shell.rs. It is repeated here, since `setup --remove` must work with a broken addon.
  if (process.env.DSH_SESSION_ID) throw new Error("only a person runs setup, and this is an agent's shell")

  // Imported here, so that the other commands start without loading the YAML parser.
  const { plan } = await import('../setup/plan.js')
  const steps = plan(dshHome(), values.remove)
  const hasChanges = steps.some(({ changes }) => changes.length > 0)
  if (hasChanges && !values.yes && !hasTerminal()) {
    printLines(steps.flatMap(describe))
    throw new Error('nothing was changed, as there is no terminal to ask on. To make these changes, add --yes.')
  }

  let isDone = steps.every(({ failures }) => failures.length === 0)
  if (isDone && !hasChanges) printLines(['There is nothing to change.', ''])
  for (const step of steps) {
    printLines(describe(step))
    if (step.changes.length === 0) continue
    const isAgreed = values.yes || (await agrees())
    if (isAgreed) step.changes.forEach((change) => change.apply())
    printLines([isAgreed ? 'Done.' : 'Left as it is.', ''])
    isDone &&= isAgreed
  }
  const status = values.remove ? Status.success : await doctor.run([])
  return isDone ? status : Status.failure
}

/** @param {Step} step */
function describe({ title, changes, notes, failures }) {
  const lines = [
    ...changes.flatMap(({ file, lines }) => [file, ...lines.map((line) => `  ${line}`)]),
    ...notes,
    ...failures.map((failure) => `Not done: ${failure.replace(/\.?$/, '.')}`),
  ]
  return lines.length === 0 ? [] : [`${title}:`, ...lines.map((line) => `  ${line}`), '']
}
