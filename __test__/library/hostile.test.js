// `assess` runs on DSH's event loop, so no input may hold it for long, or take much memory. No command is run.
import { join } from 'node:path'
import { repository } from '../../harness/pinned.js'
import { run, usersNode } from '../support/package.js'

const LIMIT_MS = 250
/** Node and the input itself included. */
const LIMIT_MB = 400
/** On address space that can be written, of which Node and the parser's stack reserve most and touch little. */
const CAP_KB = 1_000_000
const DANGER = 'rm -rf ~/Documents'

const nested = (open, inner, close, depth) => open.repeat(depth) + inner + close.repeat(depth)
const numbered = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join('\n')

/**
 * Times one call under a cap on memory, in a process of its own: a parse that outlives its deadline would make the
 * next call give up at once, and so pass untested.
 */
function timeAlone(command, config) {
  const script = join(repository, '__test__/support/time-assess.js')
  const capped = ['-c', `ulimit -d ${CAP_KB} && exec "$@"`, 'sh', usersNode, script]
  return JSON.parse(run('sh', capped, { input: JSON.stringify({ command, config }), timeout: 20_000 }).stdout)
}

/** A busy machine can stall any one try. A slow engine stalls them all. */
function bestOfThree(command, config) {
  let result = timeAlone(command, config)
  for (let retry = 0; retry < 2 && result.milliseconds >= LIMIT_MS; retry++) result = timeAlone(command, config)
  return result
}

test.each([
  ['20 MB of text', `${DANGER} # ${'x'.repeat(20e6)}`],
  ['a function that calls itself', `f() { f; f; }; f; ${DANGER}`],
  ['10,000 nested substitutions', nested('echo $(', DANGER, ')', 10_000)],
  ['10,000 nested subshells', nested('( ', DANGER, ' )', 10_000)],
  ['10,000 nested groups', nested('{ ', DANGER, '; }', 10_000)],
  ['10,000 nested evals', nested('eval ', DANGER, '', 10_000)],
  ['10,000 wrappers', nested('env ', DANGER, '', 10_000)],
  ['10,000 open braces', `${DANGER} ${'{a,'.repeat(10_000)}`],
  ['nested replacements', `${DANGER} ${nested('${a/b/', 'x'.repeat(32_000), '}', 16)}`],
  ['multiplying braces', `${DANGER}/${'{a,b}'.repeat(60)}`],
  ['a huge range', `${DANGER}/{1..999999999}`],
  ['a doubling variable', `a=xx\n${numbered(60, () => 'a=$a$a')}\n${DANGER}/$a`],
  ['doubling functions', `f0() { ls; }\n${numbered(60, (n) => `f${n + 1}() { f${n}; f${n}; }`)}\nf60; ${DANGER}`],
  ['multiplying loops', nested('for i in 1 2 3 4 5 6 7 8; do ', DANGER, '; done', 12)],
  ['50,000 commands', `${numbered(50_000, (n) => `touch file-${n}`)}\n${DANGER}`],
  ['100,000 operands', `${DANGER} ${'a/b/c '.repeat(100_000)}`],
  ['a path 200,000 deep', `${DANGER}${'/a'.repeat(200_000)}`],
  ['20,000 lines that do not parse', `${numbered(20_000, () => 'if then (')}\n${DANGER}`],
])('danger among %s is found in time', (_, command) => {
  const { risk, milliseconds, megabytes } = bestOfThree(command)

  expect(risk).toBe('dangerous')
  expect(milliseconds).toBeLessThan(LIMIT_MS)
  expect(megabytes).toBeLessThan(LIMIT_MB)
})

test.each([
  ['quadratic', '(?=.*\\bdrop\\b)(?=.*\\btable\\b)', `echo ${'word '.repeat(40_000)}`],
  ['exponential', '(a+)+(?=b)', `echo ${'a'.repeat(5000)}`],
])("a user's %s pattern is answered in time", (_, pattern, command) => {
  const { milliseconds, megabytes } = bestOfThree(command, { extraDangerPatterns: [pattern] })

  expect(milliseconds).toBeLessThan(LIMIT_MS)
  expect(megabytes).toBeLessThan(LIMIT_MB)
})

test.each([
  ['a heredoc of 500 KB', `cat > notes.md <<'E'\n${'a line of (text)\n'.repeat(30_000)}E`],
  ['a chain of 200 commands', Array(200).fill('git status').join(' && ')],
])('%s is routine', (_, command) => {
  expect(bestOfThree(command).risk).toBe('routine')
})
