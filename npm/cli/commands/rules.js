import { resolve } from 'node:path'
import { dshHomeOfEnvironment as dshHome } from '../../host/process.js'
import { printJson, printLines } from '../output.js'
import { Status } from '../status.js'
import { counted } from '../text/numbers.js'
import { parse, UsageError } from '../usage.js'

/** @import { RuleFileStatus, WorkspaceRules } from '../../native/index.js' */
/** @import { ProtectSource } from '../limits.js' */

export const summary = "Check your rules files, or accept a project's looser rules"

const HELP = `Usage: dsh-warrant rules check [options] [file...]
       dsh-warrant rules accept [options]

check reads your rules, the project's and \`protect\`, or else the files given, and tries each
rule on its examples. It runs no command.

accept takes the project's rules as they are now. Until then, a rule that git removed or
loosened goes on asking.

Options:
      --workspace <dir>  The project's folder, or one in it (default: the current folder)
      --json             Print one line of JSON for each file
  -h, --help             Show this help

Exit status: ${Status.success} all is well, ${Status.failure} there is a problem, ${Status.usage} bad usage
`

/** @param {string[]} args */
export async function run(args) {
  const { values, positionals } = parse(HELP, {
    args,
    allowPositionals: true,
    options: {
      workspace: { type: 'string', default: '.' },
      json: { type: 'boolean', default: false },
    },
  })
  const [name, ...drafts] = positionals
  if (name !== 'check' && name !== 'accept') {
    throw new UsageError(`expected check or accept${name ? `, but got '${name}'` : ''}`)
  }
  if (name === 'accept' && drafts.length > 0) throw new UsageError('accept takes no file')

  const { readLimits } = await import('../limits.js')
  const { rules, protect } = readLimits(await import('../../native/index.js'), dshHome(), values.workspace)
  if (name === 'accept') return accept(rules, values.json)

  const files = drafts.length > 0 ? drafts.map((path) => rules.draft(resolve(path))) : [...rules.files(), ...protect.flatMap(asFile)]
  for (const file of files) {
    if (values.json) printJson(file)
    else printLines(describe(file))
  }
  const isWell = files.every(({ exists, problems }) => problems.length === 0 && (exists || drafts.length === 0))
  return isWell ? Status.success : Status.failure
}

/**
 * @param {WorkspaceRules} rules
 * @param {boolean} json
 */
function accept(rules, json) {
  const files = rules.files().filter(({ removed }) => removed.length > 0)
  rules.accept()
  if (json) files.forEach(printJson)
  else if (files.length === 0) printLines(["The project's rules are in force as they are written."])
  else printLines(files.map(({ path, removed }) => `${path}: accepted, which lifts the earlier ${removed.join(', ')}`))
  return Status.success
}

/**
 * @param {ProtectSource} source
 * @returns {RuleFileStatus[]}
 */
function asFile({ file, problem }) {
  if (problem === undefined) return []
  return [{ path: file, author: 'user', exists: true, rules: 0, examples: 0, problems: [problem], removed: [] }]
}

/** @param {RuleFileStatus} file */
function describe({ path, exists, rules, examples, problems, removed }) {
  const state = exists ? `ok, ${counted(rules, 'rule')} and ${counted(examples, 'example')}` : 'no such file'
  const held = removed.map((id) => `\`${id}\` was removed or loosened, and asks until you run \`dsh-warrant rules accept\``)
  return [...(problems.length > 0 ? problems : [state]), ...held].map((line) => `${path}: ${line}`)
}
