import { buffer } from 'node:stream/consumers'
import { dshHomeOfEnvironment as dshHome } from '../../host/process.js'
import { Status } from '../status.js'
import { describe } from '../text/assessment.js'
import { visibleJson } from '../text/visible.js'
import { parse, UsageError } from '../usage.js'

export const summary = 'Say what a shell command would do, and how risky that is'

const SHELLS = ['bash', 'pwsh']

const HELP = `Usage: dsh-warrant check [options] [--] '<command>'
       dsh-warrant check [options] < script.sh
       dsh-warrant check [options] --lines < commands.txt

Says what a shell command would do, how risky that is, and which of your rules match it.
A change to a path that \`protect\` lists is dangerous. It never runs the command.

Options:
      --shell <name>     bash (the default), or pwsh for PowerShell
      --lines            Judge each line of standard input on its own
      --json             Print one line of JSON for each command
      --workspace <dir>  The project's folder (default: the current folder)
  -h, --help             Show this help

Exit status, for the riskiest command:
  ${Status.routine} routine, ${Status.unknown} unknown, ${Status.dangerous} dangerous or stopped by a rule; ${Status.failure} failure, ${Status.usage} bad usage
While a rules file or \`protect\` has a fault, it is at least ${Status.unknown}.
`

/** @param {string[]} args */
export async function run(args) {
  const { values, positionals } = parse(HELP, {
    args,
    allowPositionals: true,
    options: {
      shell: { type: 'string', default: 'bash' },
      lines: { type: 'boolean', default: false },
      json: { type: 'boolean' },
      workspace: { type: 'string', default: '.' },
    },
  })

  if (!SHELLS.includes(values.shell)) throw new UsageError(`--shell takes ${SHELLS.join(' or ')}`)

  const commands = await readCommands(positionals, values.lines)
  if (commands.length === 0) throw new UsageError('there is no command to check')

  const native = await import('../../native/index.js')
  const { readLimits } = await import('../limits.js')
  const { rules: workspace, protect } = readLimits(native, dshHome(), values.workspace)
  const configFaults = protect.flatMap(({ file, problem }) => (problem ? [`${file}: ${problem}`] : []))
  const rulesFaults = workspace.faults()
  const faults = [...rulesFaults, ...configFaults]

  /** @type {number} */
  let status = Status.routine
  for (const [index, command] of commands.entries()) {
    const { assessment, rules } = workspace.assess(values.shell, command)
    const { risk, effects, reasons } = assessment
    const isStopped = rules.effect === 'deny' || rules.effect === 'ask'
    status = Math.max(status, Status[isStopped ? 'dangerous' : risk], faults.length > 0 ? Status.unknown : 0)
    if (values.json) process.stdout.write(`${visibleJson({ command, risk, effects, reasons, rules: { ...rules, faults } })}\n`)
    else process.stdout.write(`${index > 0 ? '\n' : ''}${describe(command, assessment, rules, { rulesFaults, configFaults })}\n`)
  }
  return status
}

/**
 * @param {string[]} positionals
 * @param {boolean} byLine
 * @returns {Promise<string[]>} those that are not blank
 */
async function readCommands(positionals, byLine) {
  if (positionals.length > 1) throw new UsageError('put the whole command in quotes, as one argument')
  if (positionals.length === 1 && byLine) throw new UsageError('--lines reads standard input, and takes no command')

  let commands = positionals
  if (positionals.length === 0 && !process.stdin.isTTY) {
    const { decodeText } = await import('../../native/index.js')
    const input = decodeText(await buffer(process.stdin)).replaceAll('\r\n', '\n')
    commands = byLine ? input.split('\n') : [input]
  }
  return commands.filter((command) => command.trim() !== '')
}
