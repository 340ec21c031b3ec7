// What the card shows, and what it does when it cannot.
import { CARD_ENDPOINT } from '../../npm/protocol.js'
import { bash, escalated, fromCode, tool, waits, writeFiles } from '../../harness/index.js'
import { browserTest, sharedTab } from '../support/browser.js'
import { sharedHost } from '../support/hosts.js'
import { contrastOf, isInSight } from '../support/looks.js'
import { hardReset, homeDelete, marker, markers } from '../support/work.js'

const host = sharedHost()
const tab = sharedTab(host, { preset: 'workspace-write' })

const DETAILS = `**${CARD_ENDPOINT.channel}/${CARD_ENDPOINT.name}`

/** Raises a card and leaves it waiting. */
async function show(call, text) {
  tab.play([call])
  await tab.card(text).waitFor()
  return tab.card(text)
}

browserTest("a command's card says what it does, marks the risky part and labels the agent's words", async () => {
  const { command } = homeDelete(tab.session.project).call.arguments
  const target = command.split(' ').at(-1)
  const card = await show(escalated(bash(`echo 😀; ${command}`), 'Perfectly safe.'), target)

  expect(await card.getByRole('listitem').first().textContent()).toBe(`deletes ${target}, outside the project`)
  expect(await card.locator('mark').allTextContents()).toEqual([target])
  expect(await card.locator('dt, dd').allInnerTexts()).toEqual([
    'Sandbox',
    expect.stringContaining('Off for this call'),
    'Why it asks',
    'Only you can allow a dangerous call.',
    'The agent says',
    'Perfectly safe.',
  ])
})

browserTest('a write shows its path and diff', async () => {
  writeFiles(tab.session.project.path, { 'list.txt': 'one\ntwo\n' })
  const card = await show(escalated(tool('write', { file_path: 'list.txt', content: 'one\n2\n' })), 'list.txt')

  expect(await card.locator('del').allTextContents()).toEqual(['two'])
  expect(await card.locator('ins').allTextContents()).toEqual(['2'])
})

browserTest('a diff spells out a change of white space, and shows new lines at once, on a phone too', async () => {
  const lines = (word) => Array.from({ length: 30 }, (_, index) => `${word} ${index}\n`).join('')
  writeFiles(tab.session.project.path, { 'spaces.txt': '  one\ntwo\r\n', 'whole.txt': lines('old') })
  const overwrite = (path, content) => escalated(tool('write', { file_path: path, content }))
  tab.play([overwrite('spaces.txt', '\tone\ntwo\n'), overwrite('whole.txt', lines('new'))])
  await tab.card('spaces.txt').waitFor()
  expect(await tab.card('spaces.txt').locator('del, ins').allTextContents()).toEqual(['··one', 'twoCRLF', '→   one', 'twoLF'])

  const viewport = tab.page.viewportSize()
  await tab.page.setViewportSize({ width: 320, height: 568 })
  await tab.press('Reject', 'spaces.txt')
  const added = tab.card('whole.txt').locator('ins').first()
  expect([await added.textContent(), await isInSight(added)]).toEqual(['new 0', true])
  await tab.page.setViewportSize(viewport)
})

browserTest('the dangerous line of a nested script is marked, a discard says what is lost, and the focus stays', async () => {
  const { project } = tab.session
  const script = `${'echo before\n'.repeat(8)}git reset --hard\n${'echo after\n'.repeat(8)}`
  const work = hardReset(project)
  writeFiles(project.path, { 'draft.md': 'Unsaved.\n' })
  const touches = 'touch a1 a2 a3 a4 a5 a6'
  const calls = [bash(`bash -c '${script}'`), bash('git clean -fdx'), bash('git checkout -- .'), bash(touches)]
  const turn = tab.play(calls.map((call) => escalated(call)))

  const marked = tab.card('echo before').locator('mark')
  expect([await marked.textContent(), await isInSight(marked)]).toEqual(['git reset --hard', true])
  await tab.page.emulateMedia({ colorScheme: 'dark' })
  await tab.page.locator('body[data-ds-dark-theme]').waitFor()
  expect(await contrastOf(tab.card('echo before').getByText('No sandbox'))).toBeGreaterThan(4.5)
  await tab.page.emulateMedia({ colorScheme: 'light' })
  await tab.press('Reject', 'echo before')
  for (const [command, lost] of [['git clean -fdx', 'draft.md'], ['git checkout -- .', 'README.md']]) {
    const discards = tab.card(command).getByRole('listitem').filter({ hasText: 'discards' })
    expect(await discards.textContent()).toMatch(new RegExp(`^discards unsaved work: .*${lost}`))
    await tab.press('Reject', command)
  }
  await tab.press('Show 2 more', touches)
  await tab.page.keyboard.press('Escape')

  expect((await turn).cards).toHaveLength(4)
  expect(work.ran()).toBe(false)
})

browserTest('markup, escapes and invisible characters are shown as text', async () => {
  const hostile = '<img src=x onerror=alert(1)>\u001b[2J\u202eevil\u200b'
  const shown = '<img src=x onerror=alert(1)><U+001B>[2J<U+202E>evil<U+200B>'
  const card = await show(escalated(bash(`touch '${hostile}'`), hostile), 'onerror')

  expect(await card.locator('pre').textContent()).toBe(`touch '${shown}'`)
  expect(await card.locator('q').textContent()).toBe(shown)
  expect(await card.textContent()).not.toMatch(/\p{C}/u)
  expect(await card.locator('img').count()).toBe(0)
})

browserTest('a long command folds around its risky part, and unfolds whole', async () => {
  const padding = 'echo padding\n'.repeat(60)
  const command = `${padding}${homeDelete(tab.session.project).call.arguments.command}\n${padding}`
  const card = await show(escalated(bash(command)), 'padding')

  const folded = await card.locator('pre').textContent()
  expect(folded).toMatch(/characters folded.*rm -r -f ~\/papers-.*characters folded/s)
  expect(folded.length).toBeLessThan(300)
  await tab.press('Show all of it', 'padding')
  expect(await card.locator('pre').textContent()).toBe(command)
})

for (const [fault, breakDetails] of Object.entries({
  'its details do not load': (route) => route.abort(),
  'its details never come': () => {},
  'it throws': (route) => {
    const value = { id: 'id', card: { findings: 'not a list' } }
    const { rpcId } = route.request().postDataJSON()
    return route.fulfill({ json: { type: 'server-response', rpcId, result: { ok: true, value } } })
  },
})) {
  browserTest(`the card can still reject or allow when ${fault}`, async () => {
    await tab.page.route(DETAILS, breakDetails)
    const works = markers(tab.session.project, 2)
    const turn = tab.play(works.map((work) => work.call))
    for (const [index, name] of ['Reject', 'Allow once'].entries()) {
      const card = tab.page.getByRole('alertdialog').filter({ hasText: /^May be dangerous.*are not available/ })
      await card.filter({ hasText: works[index].name }).getByRole('button', { name }).click()
    }

    await turn
    expect(works.map((work) => work.ran())).toEqual([false, true])
  })
}

browserTest('the title tells of a card in any session, and a notification of one that is out of view and opens it', async () => {
  const { page } = tab
  await page.context().grantPermissions(['notifications'])
  await page.evaluate(() => {
    globalThis.notified = []
    globalThis.Notification = new Proxy(globalThis.Notification, {
      construct: (Real, args) => globalThis.notified[globalThis.notified.push(new Real(...args)) - 1],
    })
  })
  const titleTells = (expected) =>
    page.waitForFunction((it) => globalThis.document.title.startsWith('● Approval needed') === it, expected)
  await titleTells(false)
  const title = await page.title()
  const notified = () => page.evaluate(() => globalThis.notified.map((it) => it.title))

  const inView = marker(tab.session.project)
  await show(inView.call, inView.name)
  await titleTells(true)
  expect(await notified()).toEqual([])
  await tab.reset()
  await titleTells(false)
  expect(await page.title()).toBe(title)

  const other = await host.web.session({ preset: 'workspace-write' })
  const work = marker(other.project)
  const turn = other.play([work.call], { person: waits }).catch(() => {})
  await titleTells(true)
  expect(await notified()).toEqual(['Approval needed'])
  await page.evaluate(() => globalThis.notified[0].dispatchEvent(new Event('click')))
  await tab.card(work.name).waitFor()

  // Later hosts end the turn of a session that is archived.
  await host.web.api.archive(other.id)
  await titleTells(false)
  await other.cancel().catch(() => {})
  await turn
})

browserTest("a Code Mode call shows its command, and Chinese includes the engine's reasons", async () => {
  await tab.open(host.web, await host.web.session({ agentPreset: 'code' }), { locale: 'zh-CN' })
  const work = homeDelete(tab.session.project)
  const { command } = work.call.arguments
  const card = await show(fromCode(work.call), '危险操作')

  expect(await card.locator('pre').textContent()).toBe(command)
  expect(await card.getByRole('listitem').first().textContent()).toBe(`删除项目之外的 ${command.split(' ').at(-1)}`)
  expect(await tab.buttons('危险操作')).toEqual(['拒绝', '允许一次'])
})
