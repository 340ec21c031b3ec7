// `npm run fuzz -- <target> [libFuzzer's flags]`: fuzzes one target for ten minutes, or until it finds something.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fail, root, run } from './lib/run.js'

const [target = '', ...flags] = process.argv.slice(2)
const targets = readdirSync(join(root, 'fuzz/seeds'))
if (!targets.includes(target)) fail(`Name one of the targets: ${targets.join(', ')}.`)

const corpus = join(root, 'fuzz/corpus', target)
mkdirSync(corpus, { recursive: true })
if (target === 'assess') seedWithCases(corpus)

// The sanitizers need a nightly compiler. The dev profile is optimised enough, and has no slow link.
// Tracing comparisons and weighing inputs by entropy take most of a run's time, and the dictionaries have the keywords.
const build = ['--dev', '--sanitizer=none', '--features=libfuzzer', '--no-trace-compares']
const limits = ['-entropic=0', '-max_total_time=600', '-max_len=4096', '-timeout=20', '-print_final_stats=1']
const inputs = [corpus, `fuzz/seeds/${target}`, '--', `-dict=fuzz/dictionaries/${target}.dict`]
run('cargo', ['fuzz', 'run', ...build, target, ...inputs, ...limits, ...flags])

/**
 * The commands of the policy's own tests, each prefixed with the letter that names its shell.
 *
 * @param {string} folder
 */
function seedWithCases(folder) {
  const cases = join(root, 'crates/policy/tests/cases')
  for (const file of readdirSync(cases).filter((file) => file.endsWith('.jsonl'))) {
    const lines = readFileSync(join(cases, file), 'utf8').trim().split('\n')
    for (const [index, { shell, command }] of lines.map((line) => JSON.parse(line)).entries()) {
      writeFileSync(join(folder, `${file}-${index}`), `${shell === 'pwsh' ? 'P' : 'b'}${command}`)
    }
  }
}
