import { homedir } from 'node:os'
import { resolve } from 'node:path'
import { Status } from '../status.js'
import { readStandardInput } from '../stdin.js'
import { describe } from '../text/assessment.js'
import { visibleJson } from '../text/visible.js'
import { parse, UsageError } from '../usage.js'

export const summary = 'Say what a shell command would do, and how risky that is'

const HELP = `Usage: dsh-warrant check [options] [--] '<command>'
       dsh-warrant check [options] < script.sh
       dsh-warrant check [options] --lines < commands.txt

Says what a bash command would do, and how risky that is. It never runs the command.

Options:
      --lines            Judge each line of standard input on its own
      --json             Print one line of JSON for each command
      --workspace <dir>  The project's folder (default: the current folder)
  -h, --help             Show this help

Exit status, for the riskiest command:
  ${Status.routine} routine, ${Status.unknown} unknown, ${Status.dangerous} dangerous; ${Status.failure} failure, ${Status.usage} bad usage
`

/** @param {string[]} args */
export async function run(args) {
  const { values, positionals } = parse({
    args,
    allowPositionals: true,
    options: {
      lines: { type: 'boolean', default: false },
      json: { type: 'boolean' },
      workspace: { type: 'string', default: '.' },
      help: { type: 'boolean', short: 'h' },
    },
  })
  if (values.help) {
    process.stdout.write(HELP)
    return Status.success
  }

  const commands = await readCommands(positionals, values.lines)
  if (commands.length === 0) throw new UsageError('there is no command to check')

  const { Policy } = await import('../../native/index.js')
  const policy = new Policy()
  const { DSH_HOME } = process.env
  const context = {
    workspace: resolve(values.workspace),
    home: homedir(),
    dshHome: DSH_HOME ? resolve(DSH_HOME) : undefined,
  }

  /** @type {number} */
  let status = Status.routine
  for (const [index, command] of commands.entries()) {
    const assessment = policy.assess({ tool: 'bash', arguments: { command } }, context)
    const { risk, effects, reasons } = assessment
    status = Math.max(status, Status[risk])
    if (values.json) process.stdout.write(`${visibleJson({ command, risk, effects, reasons })}\n`)
    else process.stdout.write(`${index > 0 ? '\n' : ''}${describe(command, assessment)}\n`)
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
    const input = await readStandardInput()
    commands = byLine ? input.split('\n') : [input]
  }
  return commands.filter((command) => command.trim() !== '')
}
