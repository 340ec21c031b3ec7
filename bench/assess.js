// `npm run bench -- <corpus.jsonl>`: how a corpus of commands is judged, and how long each takes through the addon.
import { readFileSync } from 'node:fs'
import { resolve } from 'node:path'
import { Policy } from '../npm/native/index.js'

const CONTEXT = { workspace: '/home/dev/project', home: '/home/dev' }

/**
 * @param {string} path one `{"command": …}` a line
 * @returns {string[]}
 */
function readCorpus(path) {
  const lines = readFileSync(path, 'utf8').split('\n')
  const commands = lines.flatMap((line, index) => {
    if (line.trim() === '') return []
    const { command } = JSON.parse(line)
    if (typeof command !== 'string') throw new Error(`line ${index + 1} has no command`)
    return [command]
  })
  if (commands.length === 0) throw new Error('it has no commands')
  return commands
}

/** @param {string[]} commands */
function measure(commands) {
  const policy = new Policy()
  const pass = () =>
    commands.map((command) => {
      const start = performance.now()
      const { risk } = policy.assess({ tool: 'bash', arguments: { command } }, CONTEXT)
      return { risk, microseconds: (performance.now() - start) * 1000 }
    })
  pass() // A running DSH has already paid for what is set up on first use.
  return pass()
}

/** @param {ReturnType<typeof measure>} samples */
function report(samples) {
  console.log(`commands   ${samples.length}`)
  for (const risk of ['routine', 'unknown', 'dangerous']) {
    const count = samples.filter((sample) => sample.risk === risk).length
    console.log(`${risk.padEnd(11)}${((100 * count) / samples.length).toFixed(1)}% (${count})`)
  }
  const times = samples.map((sample) => sample.microseconds).sort((a, b) => a - b)
  for (const [name, quantile] of Object.entries({ median: 0.5, p99: 0.99, slowest: 1 })) {
    console.log(`${name.padEnd(11)}${times[Math.ceil(quantile * times.length) - 1]?.toFixed(0)} µs`)
  }
}

const [corpus, ...extra] = process.argv.slice(2)
if (corpus === undefined || extra.length > 0) {
  console.error('Usage: npm run bench -- <corpus.jsonl>')
  process.exit(2)
}

try {
  // npm runs scripts from the repository, and keeps the caller's folder in INIT_CWD.
  report(measure(readCorpus(resolve(process.env.INIT_CWD ?? '.', corpus))))
} catch (error) {
  console.error(`Cannot measure ${corpus}: ${/** @type {Error} */ (error).message}`)
  process.exitCode = 1
}
