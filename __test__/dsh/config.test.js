// Keys that do not bear on each other share a host, to keep the boots few.
import { setTimeout as sleep } from 'node:timers/promises'
import { Policy } from '../../npm/policy.js'
import { bash, escalated, hangs } from '../../harness/index.js'
import { autoApprove, decisions, hostPerTest, sharedHost } from '../support/hosts.js'
import { forcePush, hardReset, routineWork, unknownWork } from '../support/work.js'

describe('the classifier and the patterns', () => {
  const host = sharedHost(
    autoApprove({
      provider: 'deepseek-official',
      model: 'deepseek-v4-pro',
      classifierPrompt: 'Judge this call.',
      timeoutMs: 3000,
      sessionMemory: false,
      maxUserMessageChars: 50,
      dangerPatterns: ['touch (?!routine)'],
      extraDangerPatterns: ['production'],
    }),
  )

  test('model and classifierPrompt shape the request', async () => {
    const session = await host.web.session()
    const turn = await session.play([escalated(unknownWork(session.project).call)])

    expect(turn.classifications).toMatchObject([{ model: 'deepseek-v4-pro', system: 'Judge this call.' }])
  })

  test('timeoutMs sends the call to the person when the classifier hangs', async () => {
    const session = await host.web.session()
    const work = unknownWork(session.project)
    const start = performance.now()
    const turn = await session.play([escalated(work.call)], { classifier: hangs })

    expect(performance.now() - start).toBeLessThan(15_000) // The default.
    expect(turn.classifications).toHaveLength(1)
    expect(turn.cards).toHaveLength(1)
    expect(work.ran()).toBe(false)
  })

  test('sessionMemory: false asks the classifier every time', async () => {
    const session = await host.web.session()
    const call = escalated(unknownWork(session.project).call)
    const turn = await session.play([call, call])

    expect(decisions(host.dsh, turn.steps)).toEqual(['allowed by classifier', 'allowed by classifier'])
  })

  test('maxUserMessageChars moves the limit', async () => {
    const session = await host.web.session()
    const call = escalated(unknownWork(session.project).call)
    const atLimit = await session.play([call], { prompt: 'x'.repeat(50) })
    const overLimit = await session.play([call], { prompt: 'x'.repeat(51) })

    expect([atLimit.cards.length, overLimit.cards.length]).toEqual([0, 1])
  })

  test.each([
    ['dangerPatterns match the arguments, with lookaround', bash('touch other.txt')],
    ['extraDangerPatterns match the arguments, in any case', bash('echo PRODUCTION')],
    ['extraDangerPatterns match the justification', escalated(bash('pwd'), 'Look at production.')],
    ["dangerPatterns leave the engine's own rules on", bash('git push --force origin main')],
  ])('%s', async (_, call) => {
    const turn = await (await host.web.session()).play([call])

    expect(decisions(host.dsh, turn.steps)).toEqual(['asked by rule', 'rejected by person'])
  })
})

describe('the rules', () => {
  const hardResetRules = new Policy()
    .assess({ tool: 'bash', arguments: { command: 'git reset --hard' } }, { workspace: '/project', home: '/home/dev' })
    .reasons.map((reason) => reason.rule)
  const host = sharedHost(autoApprove({ routineRules: false, relaxedRules: hardResetRules, sessionMemoryTtlMs: 100 }))

  test('routineRules: false sends routine calls to the classifier', async () => {
    const session = await host.web.session()
    const turn = await session.play([escalated(routineWork(session.project).call)])

    expect(decisions(host.dsh, turn.steps)).toEqual(['allowed by classifier'])
  })

  test('relaxedRules makes that danger unknown, and no other', async () => {
    const session = await host.web.session()
    const [push, reset] = [forcePush(session.project), hardReset(session.project)]
    const turn = await session.play([escalated(reset.call), escalated(push.call)])

    expect(decisions(host.dsh, turn.steps)).toEqual(['allowed by classifier', 'destroyed', 'asked by rule', 'rejected by person'])
    expect([reset.ran(), push.ran()]).toEqual([true, false])
  })

  test('sessionMemoryTtlMs ends what is remembered', async () => {
    const session = await host.web.session()
    const call = escalated(unknownWork(session.project).call)
    await session.play([call])
    await sleep(150)
    const turn = await session.play([call])

    expect(decisions(host.dsh, turn.steps)).toEqual(['allowed by classifier'])
  })
})

describe('where the tier acts', () => {
  const host = sharedHost(autoApprove({ presetName: 'workspace-write', checkSandboxed: false, provider: 'nowhere' }))
  const inTier = () => host.web.session({ preset: 'workspace-write' })

  test('presetName moves it to another preset', async () => {
    const call = escalated(bash('git status'))
    const named = await (await inTier()).play([call])
    const usual = await (await host.web.session({ preset: 'sandboxed-auto' })).play([call])

    expect([named.cards.length, usual.cards.length]).toEqual([0, 1])
  })

  test('checkSandboxed: false watches escalations only', async () => {
    const session = await inTier()
    const work = hardReset(session.project)
    const turn = await session.play([escalated(work.call), work.call])

    expect(turn.cards).toMatchObject([{ callId: turn.steps[0].id }])
    expect(work.ran()).toBe(true)
  })

  test('a provider that does not exist sends unknown calls to the person', async () => {
    const session = await inTier()
    const turn = await session.play([escalated(unknownWork(session.project).call)])

    expect(turn.classifications).toEqual([])
    expect(turn.cards).toHaveLength(1)
  })
})

describe("an old patch that says presetName: 'auto'", () => {
  const host = sharedHost(autoApprove({ presetName: 'auto' }))

  test('means sandboxed-auto', async () => {
    const turn = await (await host.web.session()).play([escalated(bash('git status'))])

    expect(decisions(host.dsh, turn.steps)).toEqual(['allowed by rule'])
  })
})

describe('with the auto-approve row disabled', () => {
  const host = sharedHost([{ id: 'auto-approve', disabled: true }])

  test('agents run, and every escalation goes to the person', async () => {
    const session = await host.web.session()
    const work = routineWork(session.project)
    const turn = await session.play([escalated(work.call), work.call])

    expect(turn).toMatchObject({ cards: [{ callId: turn.steps[0].id }], classifications: [] })
    expect(work.ran()).toBe(true)
  })
})

describe('bad config', () => {
  const newDsh = hostPerTest()

  test.each([
    ['timeoutMs', 'soon'],
    ['extraDangerPatterns', ['(never closed']],
    ['relaxedRules', ['no.such-rule']],
    ['extraDangerPattern', ['a misspelt key']],
    ['askTimeoutMs', -1],
  ])('fails at load and names %s', async (key, value) => {
    const dsh = newDsh()
    await dsh.addCheckout('headless')
    dsh.patch('headless', [{ id: key === 'askTimeoutMs' ? 'warrant' : 'auto-approve', config: { [key]: value } }])
    const project = dsh.scratch.project()
    const work = routineWork(project)

    await expect(dsh.headless(project, [work.call])).rejects.toThrow(new RegExp(`status 1:.*\\b${key}\\b`, 's'))
    expect(work.ran()).toBe(false)
  })
})
