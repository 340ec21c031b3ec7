import { checkAddon } from '../doctor/addon.js'
import { checkRules } from '../doctor/rules.js'
import { checkSandbox } from '../doctor/sandbox.js'
import { checkStore } from '../doctor/store.js'
import { dshHomeOfEnvironment as dshHome } from '../../host/process.js'
import { report } from '../output.js'
import { Status } from '../status.js'
import { counted } from '../text/numbers.js'
import { parse } from '../usage.js'

/** @import { Finding } from '../doctor/finding.js' */

export const summary = 'Check the install, and say how to mend what is wrong'

const HELP = `Usage: dsh-warrant doctor [options]

Checks the native addon, the sandbox, the store, the rules and each DSH profile, and gives a fix for each finding.
It changes nothing, and does not need DSH to start.

Options:
      --workspace <dir>  The project whose rules to check too (default: the current folder)
      --json             Print JSON
  -h, --help             Show this help

Exit status: ${Status.success} if there is no problem, ${Status.failure} if there is one, ${Status.usage} for bad usage
`

/** @param {string[]} args */
export async function run(args) {
  const { values } = parse(HELP, {
    args,
    options: {
      workspace: { type: 'string', default: '.' },
      json: { type: 'boolean' },
    },
  })

  // Imported here, so that the other commands start without loading the YAML parser.
  const { checkProfiles } = await import('../doctor/profiles.js')
  const home = dshHome()
  const addon = checkAddon()
  const native = addon.level === 'ok' ? await import('../../native/index.js') : undefined
  /** @type {[string, Finding[]][]} */
  const checks = [
    ['addon', [addon]],
    ['sandbox', checkSandbox(native)],
    ['store', checkStore(home, native)],
    ['rules', await checkRules(home, values.workspace, native)],
    ...(await checkProfiles(home, native)),
  ]

  const findings = checks.flatMap(([check, found]) => found.map((finding) => ({ check, ...finding })))
  const ok = findings.every(({ level }) => level !== 'problem')
  return report(values.json, { ok, dshHome: home, findings }, [...checks.flatMap(([check, found]) => [check, ...found.flatMap(describe)]), '', total(findings)], ok)
}

/** @param {Finding} finding */
function describe({ level, message, file, fix }) {
  const details = [file && `In:  ${file}`, fix && `Fix: ${fix}`].filter(Boolean)
  return [`  ${level.padEnd(9)}${message}`, ...details.map((detail) => `${' '.repeat(11)}${detail}`)]
}

/** @param {Finding[]} findings */
function total(findings) {
  const count = (/** @type {string} */ level) => counted(findings.filter((it) => it.level === level).length, level)
  return `${count('problem')}, ${count('warning')}.`
}
