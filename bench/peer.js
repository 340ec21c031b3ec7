// `Policy.assess` beside cc-safety-net: one process, the same bash commands, a real git project. No command is run.
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { Policy } from '../npm/policy.js'
import { root, run } from '../scripts/lib/run.js'
import { CONTEXTS, givenCorpus } from './lib/corpus.js'
import { quantiles, show, time } from './lib/figures.js'
import { inGitProject } from './lib/project.js'

/** The two take turns, so that a change in the machine's load affects both alike. */
const TURN = 500

/** @returns {Promise<{ checkCommand(input: { command: string, cwd: string }): unknown }>} */
function loadPeer() {
  const folder = join(root, 'bench/peer')
  if (!existsSync(join(folder, 'node_modules'))) run('npm', ['ci', '--ignore-scripts', '--silent'], { cwd: folder })
  return import(pathToFileURL(join(folder, 'node_modules/cc-safety-net/dist/api.js')).href)
}

/**
 * @param {string[]} typed
 * @param {{ workspace: string, home: string }} context
 */
async function compare(typed, context) {
  const commands = typed.map((command) => command.replaceAll(CONTEXTS.bash.home, context.home))
  const { checkCommand } = await loadPeer()
  const policy = new Policy()
  /** @param {(command: string) => unknown} check */
  const contender = (check) => ({ check, times: /** @type {number[]} */ ([]) })
  const ours = contender((command) => policy.assess({ tool: 'bash', arguments: { command } }, context))
  const peer = contender((command) => checkCommand({ command, cwd: context.workspace }))

  // The peer reads its settings from the home folder.
  const { HOME } = process.env
  process.env.HOME = context.home
  for (const { check } of [ours, peer]) commands.slice(0, TURN).forEach(check)
  for (let start = 0; start < commands.length; start += TURN) {
    for (const { check, times } of [ours, peer]) {
      times.push(...commands.slice(start, start + TURN).map((command) => time(() => check(command))))
    }
  }
  process.env.HOME = HOME

  for (const name of /** @type {const} */ (['median', 'p99'])) {
    const [our, their] = [quantiles(ours.times)[name], quantiles(peer.times)[name]]
    show(name, `${our.toFixed(0)} µs beside cc-safety-net's ${their.toFixed(0)}: ${(their / our).toFixed(0)} times faster`)
  }
}

const commands = givenCorpus().flatMap(({ shell, command }) => (shell === 'bash' ? [command] : []))
if (commands.length > 0) await inGitProject((context) => compare(commands, context))
