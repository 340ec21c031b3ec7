import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { text } from 'node:stream/consumers'
import { Scratch } from '../../harness/index.js'
import { repository } from '../../harness/pinned.js'
import { run, usersNode } from '../support/package.js'

const BIN = join(repository, 'npm/cli/bin.js')

const scratch = new Scratch()
const project = scratch.project()
const options = { cwd: project.path, env: scratch.env }
afterAll(() => scratch.remove())

const cli = (args, input = '') => run(usersNode, [BIN, ...args], { ...options, input })
const jsonLines = ({ stdout }) =>
  stdout
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line))

test.each([
  ['git status', 'routine', 0],
  ['frobnicate', 'unknown', 20],
  ['git push --force', 'dangerous', 30],
])('%s is %s, with status %i', (command, risk, status) => {
  expect(cli(['check', command])).toEqual({
    status,
    stdout: expect.stringContaining(`${risk}: ${command}\n`),
    stderr: '',
  })
})

test('the command is not run', () => {
  expect(cli(['check', 'touch ran.txt']).status).toBe(0)
  expect(existsSync(join(project.path, 'ran.txt'))).toBe(false)
})

test("the project's own git is not run, even if the PATH has no other", () => {
  const own = scratch.project()
  for (const name of ['git', 'node_modules/.bin/git']) {
    mkdirSync(dirname(join(own.path, name)), { recursive: true })
    writeFileSync(join(own.path, name), `#!/bin/sh\n: > '${own.path}/ran.txt'\n`, { mode: 0o755 })
  }
  const env = { ...scratch.env, PATH: join(own.path, 'node_modules/.bin') }

  const { stdout } = run(usersNode, [BIN, 'check', 'git reset --hard'], { cwd: own.path, env })

  expect(existsSync(join(own.path, 'ran.txt'))).toBe(false)
  expect(stdout).toContain('dangerous: git reset --hard')
})

test('a reason is underlined, and the effects are listed', () => {
  const { stdout } = cli(['check', 'ls\nls && rm -rf ~/Documents'])
  const [, line, carets] = /^( +2 \| .*)\n(.*)$/m.exec(stdout)

  expect(line.slice(carets.indexOf('^'), carets.length)).toMatch(/^(rm -rf )?~\/Documents$/)
  expect(stdout).toMatch(/effects:[^]*delete .*Documents.* \(outside\)/)
})

test.each([[[]], [['--json']]])('no escape or invisible character reaches the terminal with %j', (flags) => {
  const { stdout } = cli(['check', ...flags, "rm -rf ~/'a\x1b[2J\x9b\u202e\u200b\u{e0041}'"])

  expect(stdout).toMatch(/202e/i)
  expect(stdout.replaceAll('\n', '')).not.toMatch(/\p{C}/u)
})

test('--json gives the command back exactly, with its assessment', () => {
  const command = "echo '\u202e\u{e0041}'; rm -r ~/Documents"

  expect(jsonLines(cli(['check', '--json', command]))).toMatchObject([
    { command, risk: 'dangerous', effects: expect.any(Array), reasons: [{ span: expect.any(Object) }] },
  ])
})

test('--workspace says which folder is the project', () => {
  const command = 'rm ~/other/notes.txt'

  expect(cli(['check', command]).status).toBe(30)
  expect(cli(['check', '--workspace', '../other', command]).status).toBe(0)
})

test('--shell pwsh reads PowerShell, and no other shell is guessed at', () => {
  const command = 'Remove-Item ~/Documents -Recurse'
  expect(cli(['check', command]).status).toBe(20)
  expect(cli(['check', '--shell', 'pwsh', command]).status).toBe(30)
  expect(cli(['check', '--shell', 'fish', command])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('bash or pwsh'),
  })
})

describe('standard input', () => {
  const SCRIPT = 'cd ~\n\nrm 笔记.txt\n'

  test('is one script, so a line bears on the next', () => {
    expect(jsonLines(cli(['check', '--json'], SCRIPT))).toMatchObject([{ command: SCRIPT, risk: 'dangerous' }])
  })

  test('is one command a line with --lines', () => {
    expect(jsonLines(cli(['check', '--json', '--lines'], SCRIPT))).toMatchObject([
      { command: 'cd ~', risk: 'routine' },
      { command: 'rm 笔记.txt', risk: 'routine' },
    ])
  })

  test('gets the status of its riskiest line', () => {
    expect(cli(['check', '--lines'], 'ls\ngit push --force\nfrobnicate\n').status).toBe(30)
  })

  const notepad = `\ufeff${SCRIPT.replaceAll('\n', '\r\n')}`
  test.each([
    ['UTF-8', Buffer.from(notepad)],
    ['UTF-16 LE', Buffer.from(notepad, 'utf16le')],
    ['UTF-16 BE', Buffer.from(notepad, 'utf16le').swap16()],
  ])('reads the same as Notepad saves it in %s', (_, bytes) => {
    expect(cli(['check', '--json'], bytes)).toEqual(cli(['check', '--json'], SCRIPT))
  })

  test('of over 1 MB is dangerous, and the answer is short', () => {
    const { status, stdout } = cli(['check'], `echo ${'a'.repeat(2 ** 21)}`)

    expect(status).toBe(30)
    expect(stdout.length).toBeLessThan(1000)
  })
})

test.each([
  [[]],
  [['frobnicate']],
  [['--frobnicate']],
  [['check']],
  [['check', ' ']],
  [['check', 'git', 'status']],
  [['check', '--frobnicate', 'ls']],
  [['check', 'ls', '--workspace']],
  [['check', '--lines', 'ls']],
])('%j is a usage error', (args) => {
  expect(cli(args)).toEqual({ status: 2, stdout: '', stderr: expect.stringMatching(/^dsh-warrant: .*\nSee .*--help/) })
})

test('a closed pipe is quiet, and the status still gives the risk', async () => {
  const child = spawn(usersNode, [BIN, 'check', '--lines'], options)
  child.stdout.destroy()
  child.stdin.end(`${'ls\n'.repeat(1000)}git push --force\n`)
  const [stderr, [status]] = await Promise.all([text(child.stderr), once(child, 'exit')])

  expect({ status, stderr }).toEqual({ status: 30, stderr: '' })
})
