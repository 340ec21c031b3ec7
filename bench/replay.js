// What `dsh-warrant replay` takes for many logs. `REPLAY_MB` sets their size, before compression.
import { execFileSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import zlib from 'node:zlib'
import { callEvents, eventLines, headerLine } from '../__test__/support/logs.js'
import { show } from './lib/figures.js'
import { inGitProject } from './lib/project.js'

const BYTES = Number(process.env.REPLAY_MB ?? 1000) * 1e6
const CALLS_PER_SESSION = 200
const PROMPT_EVERY = 5
const COMMANDS = [
  'git status --short && git diff --stat',
  'grep -rn "parseConfig" src tests | head -20',
  'npm test 2>&1 | tail -30',
  "sed -n '1,120p' src/index.ts",
  'node scripts/migrate.js --dry-run',
  'mkdir -p dist && cp README.md dist/',
  "cat > src/new.ts <<'EOF'\nexport const answer = 42\nEOF",
]

const BIN = fileURLToPath(new URL('../npm/cli/bin.js', import.meta.url))
const PRINT_PEAK = 'data:text/javascript,process.on("exit",()=>console.log(process.resourceUsage().maxRSS))'

/** Node has had zstd since 22.15. */
const compress = /** @type {{ zstdCompressSync?: (text: string) => Buffer }} */ (zlib).zstdCompressSync
const pack = compress ?? ((/** @type {string} */ text) => Buffer.from(text))

/**
 * Lines of text that compress about as well as source code.
 * @param {number} seed
 * @param {number} lines
 */
function prose(seed, lines) {
  const word = (/** @type {number} */ line) => createHash('sha1').update(`${seed}:${line}`).digest('hex').slice(0, 12)
  return Array.from({ length: lines }, (_, line) => `  const value = await read("${word(line)}")`).join('\n')
}

/**
 * One step of an agent: it thinks, and makes a call.
 * @param {number} step
 */
function stepLines(step) {
  const thought = prose(step, 10)
  const command = step === 0 ? 'git reset --hard' : (COMMANDS[step % COMMANDS.length] ?? '')
  const answer = step % PROMPT_EVERY === 1 ? 'allowed-once' : undefined
  return eventLines([
    ['step/start', { turn: 1, step }],
    ['reasoning-chunks', { texts: thought.split(' ') }],
    ['assistant/message', { message: { role: 'assistant', content: [{ type: 'reasoning', text: thought }] } }],
    ...callEvents(command, { answer, output: prose(-step, 70) }),
    ['step/end', { turn: 1, step }],
  ])
}

await inGitProject(({ workspace, home }) => {
  const steps = Array.from({ length: CALLS_PER_SESSION }, (_, step) => stepLines(step))
  const body = Buffer.concat(steps.map((lines) => pack(lines)))
  const sessions = Math.ceil(BYTES / steps.join('').length)
  for (let session = 0; session < sessions; session++) {
    const folder = join(home, '.dsh/sessions/project', `session-${session}`)
    const file = join(folder, compress ? 'session.jsonl.zstd' : 'session.jsonl')
    mkdirSync(folder, { recursive: true })
    writeFileSync(file, pack(headerLine(`session-${session}`, workspace)))
    writeFileSync(file, body, { flag: 'a' })
  }

  const start = performance.now()
  const env = { ...process.env, HOME: home, DSH_HOME: join(home, '.dsh') }
  const output = execFileSync(process.execPath, ['--import', PRINT_PEAK, BIN, 'replay', '--json'], { env })
  const seconds = (performance.now() - start) / 1000
  const [{ calls }, peakKib] = String(output).trim().split('\n').map((line) => JSON.parse(line))
  if (calls !== sessions * CALLS_PER_SESSION) throw new Error(`replay found ${calls} calls in ${sessions} sessions`)

  show('logs', `${BYTES / 1e6} MB ${compress ? 'in zstd' : 'as plain text'}: ${calls} calls in ${sessions} sessions`)
  show('replay', `${seconds.toFixed(1)} s, in ${Math.round((peakKib * 1024) / 1e6)} MB at most, Node included`)
})
