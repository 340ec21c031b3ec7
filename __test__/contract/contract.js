// What must hold on every DSH version. Each test rests on a part of the host that some version has changed.
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals'
import { Dsh, escalated, fromCode, subagent, tool } from '../../harness/index.js'
import { readAudit } from '../../harness/audit.js'
import { browserTest, sharedTab } from '../support/browser.js'
import { decisions, insertRow } from '../support/hosts.js'
import { bookOf, denials, LIMITS, move, taskProject, toRunning, write } from '../support/tasks.js'
import { hardReset, homeDelete, marker, markers, routineWork, unknownWork } from '../support/work.js'

const PROBE = insertRow('probe', new URL('../support/probe-row.js', import.meta.url))

/**
 * Defines the suite for one version, and gives the DSH Web that its tests share.
 *
 * @param {object} version
 * @param {(scratch: object) => string} [version.plugin] makes the package to add, if that is not the checkout
 * @param {object[]} [version.patch]
 */
export function contract({ plugin, patch = [] }) {
  const host = {}
  const prepare = async (profile) => {
    await host.dsh.addCheckout(profile, plugin?.(host.dsh.scratch))
    host.dsh.patch(profile, [PROBE, ...patch])
  }
  beforeAll(async () => {
    host.dsh = new Dsh()
    await prepare('web')
    host.web = await host.dsh.web()
  })
  afterAll(() => host.dsh.dispose())

  describe('the gates', () => gates(host))
  describe('the card', () => card(host))

  test('headless passes what needs no person, refuses what does, and registers no endpoint', async () => {
    await prepare('headless')
    const project = host.dsh.scratch.project()
    const [routine, unknown, reset] = [routineWork, unknownWork, hardReset].map((work) => work(project))
    const calls = [tool('probe', {}), escalated(routine.call), escalated(unknown.call), reset.call]
    const { steps } = await host.dsh.headless(project, calls)
    const inWeb = await (await host.web.session()).play([tool('probe', {})])

    expect([routine.ran(), unknown.ran(), reset.ran()]).toEqual([true, true, false])
    expect(decisions(host.dsh, steps)).toEqual(['allowed by rule', 'allowed by classifier', 'asked by rule', 'unavailable'])
    expect(JSON.parse(steps[0].result)).toEqual({ endpoints: [], listens: false })
    expect(JSON.parse(inWeb.steps[0].result)).toEqual({ endpoints: ['card', 'grant'], listens: true })
  })

  return host
}

function gates(host) {
  test("routine work passes, and the classifier gets the user's newest message", async () => {
    const session = await host.web.session()
    const works = [routineWork(session.project), unknownWork(session.project)]
    await session.play([], { prompt: 'An older message.' })
    const turn = await session.play(works.map(({ call }) => escalated(call)), { prompt: 'Run the job.' })

    expect(decisions(host.dsh, turn.steps)).toEqual(['allowed by rule', 'allowed by classifier'])
    expect(turn.classifications).toMatchObject([{ input: { latestUserMessage: 'Run the job.' } }])
    expect(works.map((work) => work.ran())).toEqual([true, true])
    expect(readAudit(host.dsh.scratch.dshHome, { session: session.id }).map(({ turn }) => turn)).toEqual([2, 2])
  })

  test('danger goes to the person, also from Code Mode, and the model is told why', async () => {
    for (const [agentPreset, wrap] of [[undefined, (call) => call], ['code', fromCode]]) {
      const session = await host.web.session({ agentPreset })
      const work = hardReset(session.project)
      const { cards, steps } = await session.play([wrap(work.call)])

      expect([cards.length, work.ran()]).toEqual([1, false])
      expect(steps[0].result).toContain('[git.discard]')
    }
  })

  test("a child agent is in its root's tier, and cannot ask", async () => {
    const session = await host.web.session()
    const work = homeDelete(session.project)
    const { cards, steps } = await session.play([subagent('Tidy up.', [work.call])])

    expect([cards.length, work.ran()]).toEqual([0, false])
    expect(decisions(host.dsh, steps[0].child)).toEqual(['denied by rule'])
  })

  test('a tool that nobody knows gets no automatic grant', async () => {
    const session = await host.web.session()
    const { steps, classifications } = await session.play([escalated(tool('frobnicate', { all: true }))])

    expect([decisions(host.dsh, steps), classifications]).toEqual([[], []])
    expect(steps[0].result).toMatch(/unknown tool/i)
  })

  test('a task holds the agent to its paths', async () => {
    const project = taskProject(host.dsh)
    bookOf(host.dsh, project).start({ ...LIMITS, source: 'cli' })
    const session = await host.web.session({ project })
    const turn = await session.play([...toRunning(), write('src/a.js'), write('b.js'), move('COMPLETE')])

    expect(denials(turn)).toEqual([null, null, null, 'OUT_OF_SCOPE', null])
    expect(await session.command('/warrant')).toContain('Governed tasks: working. Task `task-42` is completed.')
  })

  test('/warrant follows the preset, and no seam is missed', async () => {
    const session = await host.web.session()
    const status = await session.command('/warrant')
    for (const feature of ['Auto tier', 'Classifier', 'Approval card', 'Task grants', 'Governed tasks', 'Audit']) {
      expect(status).toContain(`- ${feature}: working.`)
    }

    await session.command('/permission workspace-write')
    expect(await session.command('/warrant')).toMatch(/Auto tier: off\..*\n {2}Fix: Run `\/permission sandboxed-auto`/)
    expect((await session.play([marker(session.project).call])).cards).toHaveLength(1)
    expect(host.web.output).not.toContain('dsh-warrant:')
  })
}

function card(host) {
  const tab = sharedTab(host, { preset: 'workspace-write' })

  browserTest('explains the call, takes each answer, and shows in the title', async () => {
    const works = markers(tab.session.project, 4)
    const turn = tab.play(works.map((work) => work.call))
    await tab.card(works[0].name).waitFor()
    await tab.page.waitForFunction(() => globalThis.document.title.startsWith('● Approval needed'))
    await tab.press('Reject', works[0].name)
    await tab.press('Allow once', works[1].name)
    await tab.press('Allow this task', works[2].name)

    expect((await turn).cards).toHaveLength(3)
    expect(works.map((work) => work.ran())).toEqual([false, true, true, true])

    const next = marker(tab.session.project)
    const nextTurn = tab.play([next.call])
    await tab.press('Reject', next.name)
    await nextTurn
    expect(next.ran()).toBe(false)
  })
}
