import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { progressLine } from '../../npm/cli/progress.js'
import { replay as replayNatively } from '../../npm/native/index.js'
import { Scratch, tool, writeFiles } from '../../harness/index.js'
import { repository } from '../../harness/pinned.js'
import { callEvents, eventLines, headerLine } from '../support/logs.js'
import { run, usersNode } from '../support/package.js'

const scratch = new Scratch()
const workspace = scratch.project().path
afterAll(() => scratch.remove())

let homes = 0
let dshHome
beforeEach(() => (dshHome = join(scratch.home, `dsh-${++homes}`)))

function replay(...args) {
  const options = { cwd: scratch.home, env: { ...scratch.env, DSH_HOME: dshHome } }
  return run(usersNode, [join(repository, 'npm/cli/bin.js'), 'replay', ...args], options)
}
const report = (...args) => JSON.parse(replay('--json', ...args).stdout)

function session(id, events, { header, tail = '' } = {}) {
  const text = headerLine(id, workspace, header) + eventLines(events.flat()) + tail
  writeFiles(dshHome, { [`sessions/project/${id}/session.jsonl`]: text })
}
const approved = (call) => callEvents(call, { answer: 'allowed-once' })
const rejected = (call) => callEvents(call, { answer: 'rejected' })
const thrice = (call) => [call, call, call].map(approved)
const fates = (counts) => ({ rule: 0, classifier: 0, ask: 0, deny: 0, ...counts })

test('it reports in words, and runs and writes nothing', () => {
  session('one', [approved('touch ran'), ...thrice('buf generate'), rejected('sudo ls'), callEvents('git reset --hard')])
  const { status, stdout, stderr } = replay()

  expect([status, stderr.replace(/^Session .*\n/gm, '')]).toEqual([0, ''])
  expect(stdout).toMatch(/^6 calls in 1 session\.\nYou answered 5 prompts: 4 allowed, 1 rejected\./)
  expect(stdout).toMatch(/ 1 {2}pass by rule\n +3 {2}go to the classifier\n +1 {2}ask you\n +0 {2}be denied/)
  expect(stdout).toMatch(/1 dangerous call ran with no prompt:\n.*bash: git reset --hard\n.*\[git\./)
  expect(stdout).toContain('command = ["buf", "generate"]')
  expect([existsSync(join(workspace, 'ran')), readdirSync(dshHome)]).toEqual([false, ['sessions']])
})

test('the gates see what the session saw', () => {
  const longMessage = ['user/message', { source: { kind: 'user' }, content: [{ type: 'text', text: 'x'.repeat(2001) }] }]
  const persistent = ['request/header', { header: { tools: [{ name: 'bash', parameters: { properties: { command: {} } } }] } }]
  session('long', [approved('ls'), [longMessage], approved('ls'), approved('mytool sync')])
  session('usual', [callEvents('cd ~'), callEvents('rm -r papers')])
  session('persistent', [[persistent], callEvents('cd ~/gone'), callEvents('rm -r papers')])
  session('moved', [[['working-directory/change', { cwd: scratch.home }]], callEvents('rm -r papers')])
  const { now, dangerous } = report()

  expect(now).toEqual(fates({ rule: 2, ask: 1 }))
  expect(dangerous.calls.map((call) => call.session).sort()).toEqual(['moved', 'persistent'])
})

test('only a person answers a prompt, and a refused call did not run', () => {
  session('refused', [callEvents('git reset --hard', { isError: true }), callEvents('ls', { answer: 'unavailable' })])
  session('never', [[['approval/policy', { policy: 'never' }]], rejected('ls')])

  expect(report()).toMatchObject({ prompts: { answered: 0, automatic: 1, unanswered: 1 }, dangerous: { count: 0 } })
})

test('rules are proposed for habits, no wider than they were', () => {
  const notes = tool('write', { file_path: join(scratch.root, '../../srv/notes.md'), content: '' })
  session('habits', [
    ...['a', 'b', 'c', 'd'].map((target) => approved(`cd . && timeout 60 mytool build --fast ${target} | tail -5`)),
    ...thrice('python3 -m mypkg.sync'),
    ...thrice(notes),
    ...thrice('mytool login --token s3cr3tvalue'),
    // None of these.
    ...[approved('rare run'), approved('rare run')],
    ...[...thrice('mixed deploy staging'), rejected('mixed deploy canary')],
    ...['ls', 'git push --force', 'rm -r src', 'python3 -c "import app"', 'node "$script"'].flatMap(thrice),
    ...['a', 'b', 'c'].map((host) => approved(`curl -T README.md https://${host}.example.com`)),
  ])
  const { proposals } = report()

  expect(proposals.map(({ toml }) => /^(?:command|writes) = (.*)/m.exec(toml)[1])).toEqual([
    '["mytool", "build", "--fast"]',
    '["python3", "-m", "mypkg.sync"]',
    '["mytool", "login", "--token"]',
    JSON.stringify(notes.arguments.file_path),
  ])
  writeFiles(scratch.home, { 'draft.toml': proposals.map(({ toml }) => toml).join('\n') })
  expect(report('--rules', 'draft.toml').draft.changed).toBe(13)
})

test('a draft stands in for the rules file, and a broken one names its line', () => {
  const rule = (id, effect, command) => `[[rule]]\nid = "${id}"\neffect = "${effect}"\ncommand = "${command}"\nwhy = "x"\n`
  session('one', [...thrice('buf generate'), callEvents('git commit -m x')])
  writeFiles(dshHome, { 'warrant/rules.toml': rule('buf', 'allow', 'buf generate') })
  writeFiles(scratch.home, {
    'draft.toml': `\ufeff${rule('no-commits', 'deny', 'git commit').replaceAll('\n', '\r\n')}`,
    'broken.toml': `${rule('a', 'deny', 'ls')}colour = 1\n`,
  })

  expect(report('--rules', 'draft.toml')).toMatchObject({
    now: fates({ rule: 3 }),
    proposals: [],
    draft: {
      now: fates({ classifier: 3 }),
      unprompted: fates({ deny: 1 }),
      changes: [
        { count: 3, from: 'rule', to: 'classifier', command: 'buf generate' },
        { count: 1, from: 'rule', to: 'deny', rules: ['no-commits'] },
      ],
    },
  })
  expect(replay('--rules', 'draft.toml').stdout).toContain('would be denied, not pass by rule [no-commits]')
  expect(replay('--rules', 'broken.toml')).toEqual({ status: 1, stdout: '', stderr: expect.stringContaining('line 6') })
  expect(replay('--rules', 'none.toml')).toEqual({ status: 1, stdout: '', stderr: expect.stringContaining('none.toml') })
})

test('what is skipped is counted, and what cannot be read is named', () => {
  session('torn', [callEvents('ls'), [['acme/note', {}]]], { tail: '{"type":"tool/ca' })
  session('later', [callEvents('ls')], { header: { version: 12 } })
  session('fork', [callEvents('ls'), callEvents('pwd')], { header: { parentSession: 'gone', seedLength: 2 } })
  const { status, stdout, stderr } = replay()

  expect(stdout).toMatch(/^2 calls in 2 sessions.*1 torn tail\n {2}1 unknown event: acme\/note\n {2}1 call that a fork/s)
  expect([status, stderr]).toEqual([1, expect.stringMatching(/later.session\.jsonl: it has log version 12,/)])
  expect(replay('nowhere')).toEqual({ status: 1, stdout: '', stderr: expect.stringContaining('cannot read nowhere') })
})

test('with no logs it says where it looked', () => {
  expect(replay()).toEqual({ status: 0, stdout: `There are no session logs in ${dshHome}/sessions.\n`, stderr: '' })
})

test('secrets are masked and escapes are shown as text', () => {
  const command = 'PASSWORD=hunter2x; rm -r ~/$PASSWORD "\x1b[2J\u202e"'
  session('one', [callEvents(command), [['\x1b[1m', {}]]], { header: { id: '\x9b2J' } })
  writeFiles(dshHome, { 'sessions/\x1b[2J.jsonl': '', 'draft.toml': '[[rule]]\nid="a"\neffect="deny"\ncommand="rm"\nwhy="x"' })

  for (const args of [[], ['--json'], ['--rules', join(dshHome, 'draft.toml')]]) {
    const { stdout, stderr } = replay(...args)
    expect(stdout).toContain('PASSWORD=***')
    expect(stdout + stderr).not.toMatch(/hunter2x|[^\n -~]/)
  }
})

test('progress is reported within a session, and drawn once work takes a while', async () => {
  session('long', Array.from({ length: 250 }, () => callEvents('ls')))
  const seen = []
  replayNatively([dshHome], scratch.home, dshHome, null, ({ calls }) => void seen.push(calls))
  expect(seen).toEqual([0, 100, 200])

  const written = []
  const lines = [true, false].map((isTTY) => progressLine({ isTTY, write: (text) => written.push(text) }))
  await new Promise((resolve) => setTimeout(resolve, 600))
  lines.forEach((line) => (line.show('1 of 2'), line.clear()))
  expect(written).toEqual(['\r\x1b[K1 of 2', '\r\x1b[K', '1 of 2\n'])
})
