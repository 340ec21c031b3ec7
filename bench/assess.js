// How a corpus of commands is judged, and how long each takes through the addon.
import { Policy } from '../npm/policy.js'
import { CONTEXTS, givenCorpus } from './lib/corpus.js'
import { quantiles, show, time } from './lib/figures.js'

const corpus = givenCorpus()
const policy = new Policy()

/** @param {import('./lib/corpus.js').Line} line */
const assess = ({ shell, command }) => policy.assess({ tool: shell, arguments: { command } }, CONTEXTS[shell])

// This pass also pays for what is set up on first use, as a running DSH already has.
const risks = corpus.map((line) => assess(line).risk)

show('commands', `${corpus.length}`)
for (const risk of ['routine', 'unknown', 'dangerous']) {
  const count = risks.filter((other) => other === risk).length
  show(risk, `${((100 * count) / corpus.length).toFixed(1)}% (${count})`)
}
for (const [name, microseconds] of Object.entries(quantiles(corpus.map((line) => time(() => assess(line)))))) {
  show(name, `${microseconds.toFixed(0)} µs`)
}
