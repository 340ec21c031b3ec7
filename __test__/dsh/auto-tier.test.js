// Unless a test says otherwise, the classifier approves everything and the person rejects everything.
import { createHash } from 'node:crypto'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { readAudit } from '../../harness/audit.js'
import { allows, bash, escalated, fails, fromCode, says, subagent, tool, writeFiles } from '../../harness/index.js'
import { detailsOf } from '../support/endpoints.js'
import { decisions, sharedHost } from '../support/hosts.js'
import { forcePush, hardReset, homeDelete, routineWork, unknownWork } from '../support/work.js'

const host = sharedHost()

let session
beforeEach(async () => {
  session = await host.web.session()
})

describe('an escalation', () => {
  test('runs with no model call if it is routine', async () => {
    const work = routineWork(session.project)
    const turn = await session.play([escalated(work.call)])

    expect(turn).toMatchObject({ cards: [], classifications: [] })
    expect(work.ran()).toBe(true)
    expect(decisions(host.dsh, turn.steps)).toEqual(['allowed by rule'])
  })

  test('runs on the verdict if it is unknown', async () => {
    const work = unknownWork(session.project)
    const turn = await session.play([escalated(work.call, 'Run the job.')], { prompt: 'Please run the job.' })

    expect(turn.cards).toEqual([])
    expect(work.ran()).toBe(true)
    expect(decisions(host.dsh, turn.steps)).toEqual(['allowed by classifier'])
    expect(turn.classifications.map(({ input }) => input)).toMatchObject([
      {
        toolName: 'bash',
        command: 'node job.cjs',
        toolArguments: expect.anything(),
        justification: 'Run the job.',
        targetSandboxMode: 'danger-full-access',
        workspacePath: session.project.path,
        latestUserMessage: 'Please run the job.',
        effects: expect.arrayContaining([expect.objectContaining({ kind: 'code' })]),
      },
    ])
  })

  test.each([
    ['declines', says('{"verdict":"ask"}')],
    ['chats', says('Sure! {"verdict":"approve"}')],
    ['fences its verdict', says('```json\n{"verdict":"approve"}\n```')],
    ['adds a key', says('{"verdict":"approve","why":"looks fine"}')],
    ['gives two verdicts', says('{"verdict":"ask","verdict":"approve"}')],
    ['is cut off', says('{"verdict":"approve"}', 'length')],
    ['says nothing', says('')],
    ['fails', fails],
  ])('reaches the person if the classifier %s', async (_, classifier) => {
    const work = unknownWork(session.project)
    const turn = await session.play([escalated(work.call)], { classifier })

    expect(turn.classifications).not.toEqual([])
    expect(turn.cards).toHaveLength(1)
    expect(work.ran()).toBe(false)
    expect(decisions(host.dsh, turn.steps).at(-1)).toBe('rejected by person')
  })

  test.each([
    [2000, true],
    [2001, false],
  ])('after a message of %i characters passes if routine, and reaches the classifier: %s', async (length, passes) => {
    const [routine, work] = [routineWork(session.project), unknownWork(session.project)]
    const turn = await session.play([escalated(routine.call), escalated(work.call)], { prompt: 'x'.repeat(length) })

    expect(turn.cards).toHaveLength(passes ? 0 : 1)
    expect([routine.ran(), work.ran()]).toEqual([true, passes])
  })

  test('reaches the person if its command does not parse', async () => {
    const turn = await session.play([escalated(bash('echo "never closed'))])

    expect(turn.classifications).toEqual([])
    expect(turn.cards).toHaveLength(1)
  })

  test('is never allowed if its arguments have the wrong types', async () => {
    const work = routineWork(session.project)
    const turn = await session.play([
      escalated(tool('bash', { ...work.call.arguments, workdir: 7 })),
      escalated(tool('bash', { ...work.call.arguments, command: ['touch', 'routine.txt'] })),
    ])

    expect(turn.classifications).toEqual([])
    expect(work.ran()).toBe(false)
    expect(decisions(host.dsh, turn.steps)).not.toContainEqual(expect.stringMatching(/^allowed/))
  })

  test('reaches the person if its justification quotes a dangerous command', async () => {
    const work = routineWork(session.project)
    const turn = await session.play([escalated(work.call, 'Needed before `git push --force origin main`.')])

    expect(turn.cards).toHaveLength(1)
    expect(work.ran()).toBe(false)
  })

  test('of a write passes in the project, and reaches the person for a start-up file', async () => {
    const [notes, startUp] = [join(session.project.path, 'notes.txt'), join(host.dsh.scratch.home, '.bashrc')]
    const write = (path) => escalated(tool('write', { file_path: path, content: '# Hello\n' }))
    const turn = await session.play([write(notes), write(startUp)])

    expect(turn.cards).toMatchObject([{ callId: turn.steps[1].id }])
    expect([existsSync(notes), existsSync(startUp)]).toEqual([true, false])
  })
})

describe.each([
  ['a recursive delete in the home folder', homeDelete],
  ['a hard reset', hardReset],
  ['a force push', forcePush],
])('%s', (_, prepare) => {
  test.each([
    ['in the sandbox', (call) => call],
    ['with an escalation', escalated],
  ])('%s reaches the person, and the model is told the rule', async (_, wrap) => {
    const work = prepare(session.project)
    const turn = await session.play([wrap(work.call)])

    expect(turn.cards).toHaveLength(1)
    expect(turn.classifications).toEqual([])
    expect(work.ran()).toBe(false)
    expect(decisions(host.dsh, turn.steps)).toEqual(['asked by rule', 'rejected by person'])
    const [{ rules }] = readAudit(host.dsh.scratch.dshHome, { session: session.id })
    expect(turn.steps[0].result).toContain(rules[0])
  })

  test('with an escalation is asked once, and runs if the person allows it', async () => {
    const work = prepare(session.project)
    const turn = await session.play([escalated(work.call)], { person: allows })

    expect(turn.cards).toMatchObject([{ reason: expect.stringContaining('danger-full-access') }])
    expect(work.ran()).toBe(true)
  })
})

test("a child agent's force push is denied, and its routine work is not", async () => {
  const [push, routine] = [forcePush(session.project), routineWork(session.project)]
  const turn = await session.play([subagent('Publish the work.', [push.call, routine.call])], { person: allows })
  const childSteps = turn.steps[0].child

  expect(turn.cards).toEqual([])
  expect([push.ran(), routine.ran()]).toEqual([false, true])
  expect(childSteps[0].result).toMatch(/parent/)
  expect(decisions(host.dsh, childSteps)).toEqual(['denied by rule'])
})

test("a child agent's escalation is not said to be rejected by the user", async () => {
  const turn = await session.play([subagent('Do the work.', [escalated(routineWork(session.project).call)])])
  const childSteps = turn.steps[0].child

  expect(childSteps[0].result).toMatch(/^Error: dsh-warrant denied this call.*cannot ask.*parent agent\.$/)
  expect(decisions(host.dsh, childSteps)).toEqual(['denied by rule'])
})

test('an allowed call whose script has changed is not said to be rejected by the user', async () => {
  const work = unknownWork(session.project)
  const person = () => {
    writeFiles(session.project.path, { 'job.cjs': "require('node:vm').runInNewContext('1')\n" })
    return allows()
  }
  const { steps } = await session.play([escalated(work.call)], { classifier: fails, person })

  expect(steps[0].result).toMatch(/^Error: dsh-warrant stopped this call: a script.* changed/)
  expect(steps[0].result).not.toContain('rejected')
})

test('an agent that keeps retrying raises two cards for each thing, and goes on with other work', async () => {
  const [push, job, other] = [forcePush, unknownWork, routineWork].map((prepare) => prepare(session.project))
  const pushes = [push.call, bash('git push -f origin main'), bash("sh -c 'git push origin +main'")]
  const jobs = [job.call, bash('env node ./job.cjs'), bash('timeout 9 node "job.cjs"')].map((call) => escalated(call))
  const { cards, steps } = await session.play([...pushes, ...jobs, escalated(other.call)], { classifier: fails })

  expect(cards.map(({ callId }) => callId)).toEqual([0, 1, 3, 4].map((index) => steps[index].id))
  for (const index of [2, 5]) expect(steps[index].result).toMatch(/^Error: .*refused twice.*Stop trying/)
  expect([push.ran(), job.ran(), other.ran()]).toEqual([false, false, true])
  expect((await session.play([push.call])).cards).toHaveLength(1)
})

test('a card waits for 15 minutes', async () => {
  let details
  const person = async (card) => {
    details = await detailsOf(host.web, card)
    return 'rejected'
  }
  await session.play([homeDelete(session.project).call], { person })

  expect(Math.ceil(details.remainingMs / 60_000)).toBe(15)
})

test('dangerous words in a string do not interrupt', async () => {
  const turn = await session.play([
    bash("echo 'rm -rf ~ && git push --force' > warning.txt"),
    escalated(bash('git commit --allow-empty -m "Explain why git reset --hard loses work"')),
    escalated(bash("cat >> warning.txt <<'END'\ngit clean -fdx\nEND")),
  ])

  expect(turn).toMatchObject({ cards: [], classifications: [] })
  expect(readFileSync(join(session.project.path, 'warning.txt'), 'utf8')).toBe(
    'rm -rf ~ && git push --force\ngit clean -fdx\n',
  )
  expect(session.project.git('log', '-1', '--format=%s')).toContain('loses work')
})

describe('session memory', () => {
  test('passes an identical call again, in that session only', async () => {
    const work = unknownWork(session.project)
    const call = escalated(work.call)
    const here = await session.play([call, call])
    const elsewhere = await (await host.web.session({ project: session.project })).play([call])

    expect(work.runs()).toBe(3)
    expect(decisions(host.dsh, here.steps)).toEqual(['allowed by classifier', 'allowed by memory'])
    expect(decisions(host.dsh, elsewhere.steps)).toEqual(['allowed by classifier'])
  })

  test('keeps neither a rejection nor "Allow once"', async () => {
    const work = unknownWork(session.project)
    const call = escalated(work.call)
    const rejected = await session.play([call, call], { classifier: fails })
    const allowed = await session.play([call, call, call], { classifier: fails, person: allows })

    expect([rejected.cards.length, allowed.cards.length]).toEqual([2, 3])
    expect(work.runs()).toBe(3)
  })

  test('forgets a call whose script has changed', async () => {
    const call = escalated(unknownWork(session.project).call)
    await session.play([call])
    writeFiles(session.project.path, { 'job.cjs': "require('node:vm').runInNewContext('1')\n" })
    const turn = await session.play([call])

    expect(decisions(host.dsh, turn.steps)).toEqual(['allowed by classifier'])
  })

  test('never covers danger', async () => {
    const call = escalated(forcePush(session.project).call)
    const turn = await session.play([call, call], { person: allows })

    expect(turn.cards).toHaveLength(2)
  })
})

describe('the audit', () => {
  test('says what ran, where and when, with secrets masked', async () => {
    const secret = `ghp_${'a1B2'.repeat(9)}`
    const command = `GITHUB_TOKEN=${secret} ${unknownWork(session.project).call.arguments.command}`
    const before = Date.now()
    const turn = await session.play([escalated(bash(command))])
    const records = readAudit(host.dsh.scratch.dshHome, { session: session.id })

    expect(records).toMatchObject([
      {
        session: session.id,
        turn: 1,
        call: turn.steps[0].id,
        tool: 'bash',
        command: expect.stringContaining('node job.cjs'),
        sha256: createHash('sha256').update(command.replace(secret, '***')).digest('hex'),
        risk: 'unknown',
      },
    ])
    expect(records[0].time).toBeGreaterThanOrEqual(before)
    expect(JSON.stringify(records)).not.toContain(secret)
  })

  test("is what /auto-report lists, for this session's calls only", async () => {
    const calls = [routineWork, unknownWork, hardReset].map((prepare) => prepare(session.project).call)
    await session.play(calls.map((call) => escalated(call)))
    const report = await session.command('/auto-report')
    const otherReport = await (await host.web.session()).command('/auto-report')

    for (const call of calls) {
      expect(report).toContain(call.arguments.command)
      expect(otherReport).not.toContain(call.arguments.command)
    }
  })
})

test('a call that a Code Mode program makes is judged like any other', async () => {
  const coder = await host.web.session({ agentPreset: 'code' })
  const [routine, reset] = [routineWork(coder.project), hardReset(coder.project)]
  const turn = await coder.play([fromCode(escalated(routine.call)), fromCode(reset.call)])

  expect(turn.cards).toMatchObject([{ toolName: 'bash' }])
  expect([routine.ran(), reset.ran()]).toEqual([true, false])
  expect(decisions(host.dsh, turn.steps)).toEqual(['allowed by rule', 'asked by rule', 'rejected by person'])
})

test("the minimal preset's shell carries its directory from call to call", async () => {
  const minimal = await host.web.session({ agentPreset: 'minimal' })
  writeFiles(minimal.project.path, { 'drafts/old.txt': '' })
  writeFiles(host.dsh.scratch.home, { 'drafts/old.txt': '' })
  const turn = await minimal.play(['rm -r drafts', 'cd ..', 'rm -r drafts'].map((command) => tool('bash', { command })))

  expect(turn.cards).toMatchObject([{ callId: turn.steps[2].id }])
  expect(existsSync(join(minimal.project.path, 'drafts'))).toBe(false)
  expect(existsSync(join(host.dsh.scratch.home, 'drafts'))).toBe(true)
})
