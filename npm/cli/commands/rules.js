import { homedir } from 'node:os'
import { resolve } from 'node:path'
import { dshHome } from '../home.js'
import { printJson, printLines } from '../output.js'
import { Status } from '../status.js'
import { counted } from '../text/numbers.js'
import { parse, UsageError } from '../usage.js'

export const summary = 'Check your rules files, and run their examples'

const HELP = `Usage: dsh-warrant rules check [options] [file...]

Reads your rules and the project's, or else the files given, and tries each rule on its
examples. It runs no command.

Options:
      --workspace <dir>  The project's folder (default: the current folder)
      --json             Print one line of JSON for each file
  -h, --help             Show this help

Exit status: ${Status.success} all is well, ${Status.failure} a file is broken, ${Status.usage} bad usage
`

/** @param {string[]} args */
export async function run(args) {
  const { values, positionals } = parse({
    args,
    allowPositionals: true,
    options: {
      workspace: { type: 'string', default: '.' },
      json: { type: 'boolean' },
      help: { type: 'boolean', short: 'h' },
    },
  })
  if (values.help) {
    process.stdout.write(HELP)
    return Status.success
  }
  const [name, ...drafts] = positionals
  if (name !== 'check') throw new UsageError(`expected check${name ? `, but got '${name}'` : ''}`)

  const { WorkspaceRules } = await import('../../native/index.js')
  const rules = new WorkspaceRules(homedir(), dshHome(), resolve(values.workspace))
  const files = drafts.length > 0 ? drafts.map((path) => rules.draft(resolve(path))) : rules.files()
  for (const file of files) {
    if (values.json) printJson(file)
    else printLines(describe(file))
  }
  const isWell = files.every(({ exists, problems }) => problems.length === 0 && (exists || drafts.length === 0))
  return isWell ? Status.success : Status.failure
}

/** @param {import('../../native/index.js').RuleFile} file */
function describe({ path, exists, rules, examples, problems }) {
  if (!exists) return [`${path}: no such file`]
  if (problems.length > 0) return problems.map((problem) => `${path}: ${problem}`)
  return [`${path}: ok, ${counted(rules, 'rule')} and ${counted(examples, 'example')}`]
}
