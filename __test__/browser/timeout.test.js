import { bash } from '../../harness/index.js'
import { browserTest, sharedTab } from '../support/browser.js'
import { decisions, sharedHost } from '../support/hosts.js'
import { homeDelete, marker, routineWork } from '../support/work.js'

// Long enough for a busy machine to draw the card first.
const host = sharedHost([{ id: 'warrant', config: { askTimeoutMs: 12_000 } }])
const tab = sharedTab(host)

for (const [kind, preset, prepare] of [
  ['a dangerous call', 'sandboxed-auto', homeDelete],
  ['an escalation', 'workspace-write', marker],
]) {
  browserTest(`an unanswered card for ${kind} times out as a refusal, and the turn goes on`, async () => {
    await tab.session.command(`/permission ${preset}`)
    const [work, after] = [prepare(tab.session.project), routineWork(tab.session.project)]
    const { command } = work.call.arguments
    const turn = tab.play([work.call, after.call, bash('echo went on')])
    expect(await tab.card(command).getByRole('timer').textContent()).toMatch(/^Refused in 0:\d\d$/)

    const { steps } = await turn
    await tab.page.getByRole('alertdialog').waitFor({ state: 'detached' })
    expect([work.ran(), after.ran()]).toEqual([false, true])
    expect(steps[0].result).toMatch(/Nobody answered in time.*Go on with other work/)
    expect(await tab.page.getByText('Nobody answered in time').count()).toBeGreaterThan(0)
    expect(await tab.page.getByText('user rejected').count()).toBe(0)
    expect(steps[2].result).toContain('went on')
    expect(decisions(host.dsh, steps)).toEqual(['asked by rule', 'timed-out'])
    const [, refused] = (await tab.session.command('/auto-report')).split('Refused, as nobody answered in time')
    expect(refused).toContain(command)
  })
}
