// The three answers, given by clicking on the real page.
import { GRANT_ENDPOINT } from '../../npm/protocol.js'
import { AUTO_TIER, escalated, says } from '../../harness/index.js'
import { browserTest, sharedTab } from '../support/browser.js'
import { switchTurnApproval } from '../support/endpoints.js'
import { decisions, sharedHost } from '../support/hosts.js'
import { homeDelete, marker, markers, unknownWork } from '../support/work.js'

const host = sharedHost()
const tab = sharedTab(host, { preset: 'workspace-write' })

const callsOf = (works) => works.map((work) => work.call)
const ran = (works) => works.map((work) => work.ran())

browserTest('one click covers the rest of the turn, and the next turn asks again', async () => {
  const works = markers(tab.session.project, 3)
  const turn = tab.play(callsOf(works))
  expect(await tab.buttons(works[0].name)).toEqual(['Reject', 'Allow once', 'Allow this task'])
  await tab.press('Allow this task', works[0].name)

  const { cards, steps } = await turn
  expect(cards).toHaveLength(1)
  expect(ran(works)).toEqual([true, true, true])
  expect(decisions(host.dsh, steps)).toEqual([
    'asked by rule',
    'allowed by person',
    'allowed by task-grant',
    'allowed by task-grant',
  ])

  const later = marker(tab.session.project)
  const next = tab.play([later.call])
  await tab.press('Reject', later.name)
  await next
  expect(later.ran()).toBe(false)
})

browserTest('Reject rejects, and Allow once allows once', async () => {
  const works = markers(tab.session.project, 3)
  const turn = tab.play(callsOf(works))
  await tab.press('Reject', works[0].name)
  await tab.press('Allow once', works[1].name)
  await tab.press('Reject', works[2].name)

  expect((await turn).cards).toHaveLength(3)
  expect(ran(works)).toEqual([false, true, false])
})

browserTest('the keyboard reaches each answer, and a stray key gives none', async () => {
  const works = markers(tab.session.project, 2)
  const turn = tab.play(callsOf(works))
  const type = async (name, keys) => {
    await tab.card(name).and(tab.page.locator(':focus')).waitFor()
    for (const key of keys) await tab.page.keyboard.press(key)
  }
  await type(works[0].name, ['Enter', 'Space', 'Escape'])
  await type(works[1].name, [])
  const allowOnce = tab.card(works[1].name).getByRole('button', { name: 'Allow once' })
  for (let tabs = 0; tabs < 7 && !(await allowOnce.and(tab.page.locator(':focus')).count()); tabs++) {
    await tab.page.keyboard.press('Tab')
  }
  await tab.page.keyboard.press('Enter')

  await turn
  expect(ran(works)).toEqual([false, true])
  await tab.composer().and(tab.page.locator(':focus')).waitFor()
})

browserTest('Reject carries a message, and only the checkbox remembers a call', async () => {
  await tab.session.command(`/permission ${AUTO_TIER}`)
  const work = unknownWork(tab.session.project)
  const call = escalated(work.call)
  const turn = tab.play([call, call, call, call], { classifier: says('{"verdict":"ask"}') })
  const answer = async (act) => {
    const card = await tab.card('job.cjs').elementHandle()
    await act(tab.card('job.cjs'))
    await card.waitForElementState('hidden')
  }
  await answer(() => tab.press('Allow once', 'job.cjs'))
  await answer((card) => card.getByRole('checkbox').check().then(() => tab.press('Allow once', 'job.cjs')))
  expect([(await turn).cards.length, work.runs()]).toEqual([2, 4])

  const danger = homeDelete(tab.session.project)
  const next = tab.play([danger.call])
  await tab.card('papers').getByRole('textbox').fill('Move it to the bin instead.')
  expect(await tab.card('papers').getByRole('checkbox').count()).toBe(0)
  await tab.page.keyboard.press('Enter')
  expect((await next).steps[0].result).toContain('Move it to the bin instead.')
  expect(danger.ran()).toBe(false)
})

for (const preset of [AUTO_TIER, 'workspace-write']) {
  browserTest(`a dangerous command asks despite a grant, with one card, in ${preset}`, async () => {
    await tab.session.command(`/permission ${preset}`)
    const { project } = tab.session
    const [first, danger, last] = [unknownWork(project), homeDelete(project), marker(project)]
    const turn = tab.play([escalated(first.call), escalated(danger.call), last.call], {
      classifier: says('{"verdict":"ask"}'),
    })
    await tab.press('Allow this task', 'job.cjs')

    const { command } = danger.call.arguments
    expect(await tab.buttons(command)).toEqual(['Reject', 'Allow once'])
    expect(await tab.card(command).getByRole('heading').textContent()).toContain('Dangerous')
    expect(await tab.card(command).textContent()).toContain('“Allow this task” does not cover it.')
    expect(danger.ran()).toBe(false)
    await tab.press('Allow once', command)

    const { cards, steps } = await turn
    expect(cards.map((card) => card.callId)).toEqual([steps[0].id, steps[1].id])
    expect(ran([danger, last])).toEqual([true, true])
  })
}

browserTest('a second session is not covered, and cancelling the turn ends the grant', async () => {
  const { project } = tab.session
  const [first, later] = markers(project, 2)
  // The dangerous card holds the turn open.
  const turn = tab.play([first.call, escalated(homeDelete(project).call)])
  await tab.press('Allow this task', first.name)
  await tab.card('“Allow this task” does not cover it.').waitFor()

  const other = await host.web.session({ project, preset: 'workspace-write' })
  const elsewhere = marker(project)
  expect((await other.play([elsewhere.call], { prompt: 'Work beside it.' })).cards).toHaveLength(1)

  await tab.session.cancel()
  await expect(turn).rejects.toThrow('The turn ended with no result')
  const next = tab.play([later.call])
  await tab.press('Reject', later.name)
  await next
  expect(ran([first, elsewhere, later])).toEqual([true, false, false])
})

browserTest('a failed grant can be retried, and a pending card survives a reload', async () => {
  const works = markers(tab.session.project, 2)
  const turn = tab.play(callsOf(works))
  await tab.card(works[0].name).waitFor()
  await tab.page.reload()

  await tab.page.route(`**${GRANT_ENDPOINT.channel}/${GRANT_ENDPOINT.name}`, (route) => route.abort(), { times: 1 })
  await tab.press('Allow this task', works[0].name)
  expect(await tab.card(works[0].name).getByRole('alert').textContent()).toMatch(/did not confirm.*Try again/)
  expect(ran(works)).toEqual([false, false])

  await tab.press('Allow this task', works[0].name)
  expect((await turn).cards).toHaveLength(1)
  expect(ran(works)).toEqual([true, true])
})

// These take the plugin apart, so they come last.
browserTest('with turn-approval disabled the third button is gone', async () => {
  await switchTurnApproval(host, false)
  const work = marker(tab.session.project)
  const turn = tab.play([work.call])

  expect(await tab.buttons(work.name)).toEqual(['Reject', 'Allow once'])
  await tab.press('Allow once', work.name)
  await turn
  expect(work.ran()).toBe(true)
})

browserTest('after removal the stock card is back', async () => {
  await host.web.stop()
  host.dsh.patch('web', [])
  await host.dsh.plugin('web', ['remove', 'dsh-warrant'])
  const web = await host.dsh.web()
  await tab.open(web, await web.session())
  const work = marker(tab.session.project)
  const turn = tab.play([work.call])

  const stock = tab.page.locator('[data-approval-key]')
  await stock.waitFor()
  expect(await stock.getByRole('button').allTextContents()).toEqual(['Reject', 'Allow once'])
  expect(await tab.page.locator('.warrant-card').count()).toBe(0)
  await stock.getByRole('button', { name: 'Allow once' }).click()
  await turn
  expect(work.ran()).toBe(true)
})
