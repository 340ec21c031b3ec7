// `assess` runs on DSH's event loop, so no input may hold it for long, or take much memory. No command is run.
import { join } from 'node:path'
import { Policy } from '../../npm/policy.js'
import { repository } from '../../harness/pinned.js'
import { run, usersNode } from '../support/package.js'

const LIMIT_MS = 250
/** Node and the input itself included. */
const LIMIT_MB = 400
/** On address space that can be written, of which Node and the parser's stack reserve most and touch little. */
const CAP_KB = 1_000_000
const DANGER = 'rm -rf ~/Documents'
const HARMLESS = 'ls -l ~/Documents'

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

/** The ids of the rules that make a command dangerous. */
function rulesOf(command) {
  const context = { workspace: '/home/dev/project', home: '/home/dev' }
  const { reasons } = new Policy().assess({ tool: 'bash', arguments: { command } }, context)
  return [...new Set(reasons.filter(({ risk }) => risk === 'dangerous').map(({ rule }) => rule))]
}

/** A busy machine can slow any one try. A slow engine slows them all. */
function bestOfThree(command, config) {
  let result = timeAlone(command, config)
  for (let retry = 0; retry < 2 && result.milliseconds >= LIMIT_MS; retry++) result = timeAlone(command, config)
  return result
}

function expectWithinBounds({ milliseconds, megabytes }) {
  expect(milliseconds).toBeLessThan(LIMIT_MS)
  expect(megabytes).toBeLessThan(LIMIT_MB)
}

/** Each shape holds one command. It is read whole at the first size, and is past a bound at the second. */
const SHAPES = [
  ['bytes of comment', 500_000, 20e6, (size, inner) => `${inner} # ${'x'.repeat(size)}`],
  ['nested substitutions', 6, 10_000, (size, inner) => nested('echo $(', inner, ')', size)],
  ['nested subshells', 10, 10_000, (size, inner) => nested('( ', inner, ' )', size)],
  ['nested groups', 10, 10_000, (size, inner) => nested('{ ', inner, '; }', size)],
  ['nested evals', 10, 10_000, (size, inner) => nested('eval ', inner, '', size)],
  ['wrappers', 40, 10_000, (size, inner) => nested('env ', inner, '', size)],
  ['open braces', 20, 10_000, (size, inner) => `${inner} ${'{a,'.repeat(size)}`],
  ['nested replacements', 2, 16, (size, inner) => `echo ${nested('${a/b/', 'x'.repeat(size * 2000), '}', size)}; ${inner}`],
  ['multiplying braces', 8, 60, (size, inner) => `${inner}/${'{a,b}'.repeat(size)}`],
  ['doublings of a variable', 8, 60, (size, inner) => `a=xx\n${numbered(size, () => 'a=$a$a')}\n${inner}/$a`],
  [
    'doubling functions',
    6,
    60,
    (size, inner) => `f0() { ls; }\n${numbered(size, (n) => `f${n + 1}() { f${n}; f${n}; }`)}\nf${size}; ${inner}`,
  ],
  ['multiplying loops', 3, 12, (size, inner) => nested('for i in 1 2 3 4 5 6 7 8; do ', inner, '; done', size)],
  ['commands', 2000, 50_000, (size, inner) => `${numbered(size, (n) => `touch file-${n}`)}\n${inner}`],
  ['variables', 1000, 50_000, (size, inner) => `${numbered(size, (n) => `v${n}=1`)}\n${inner}`],
  ['operands', 2000, 100_000, (size, inner) => `${inner} ${'a/b/c '.repeat(size)}`],
  ['lines that do not parse', 5, 20_000, (size, inner) => `${numbered(size, () => 'if then (')}\n${inner}`],
]

describe.each(SHAPES)('%s', (_, within, past, shape) => {
  test(`danger among ${within} is found, and is not seen where there is none`, () => {
    expect(rulesOf(shape(within, DANGER))).toEqual(['delete.outside'])
    expect(rulesOf(shape(within, HARMLESS))).toEqual([])
  })

  test(`${past} are refused in time, though they hold no danger`, () => {
    const result = bestOfThree(shape(past, HARMLESS))

    expect(result.rules).toContainEqual(expect.stringMatching(/^(limit\.exceeded|input\.too-large)$/))
    expectWithinBounds(result)
  })
})

test.each([
  ['a function that calls itself', `f() { f; f; }; f`, 'limit.exceeded'],
  ['a huge range', `${DANGER}/{1..999999999}`, 'delete.outside'],
  ['a path 200,000 deep', `${DANGER}${'/a'.repeat(200_000)}`, 'target.unknown'],
])('%s is answered in time', (_, command, rule) => {
  const result = bestOfThree(command)

  expect(result.rules).toContain(rule)
  expectWithinBounds(result)
})

test.each([
  ['quadratic', '(?=.*\\bdrop\\b)(?=.*\\btable\\b)', `echo ${'word '.repeat(40_000)}`],
  ['exponential', '(a+)+(?=b)', `echo ${'a'.repeat(5000)}`],
])("a user's %s pattern is answered in time", (_, pattern, command) => {
  expectWithinBounds(bestOfThree(command, { extraDangerPatterns: [pattern] }))
})

test.each([
  ['a heredoc of 500 KB', `cat > notes.md <<'E'\n${'a line of (text)\n'.repeat(30_000)}E`],
  ['a chain of 200 commands', Array(200).fill('git status').join(' && ')],
])('%s is routine', (_, command) => {
  expect(bestOfThree(command).risk).toBe('routine')
})
