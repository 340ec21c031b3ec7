// The mark in the composer, the panel that it opens, and the slash commands on the page.
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { bash, escalated, tool, writeFiles } from '../../harness/index.js'
import { readAudit } from '../../harness/audit.js'
import { PANEL_ENDPOINT } from '../../npm/protocol.js'
import { browserTest, sharedTab } from '../support/browser.js'
import { callEndpoint } from '../support/endpoints.js'
import { sharedHost } from '../support/hosts.js'
import { move, runTask, toRunning, write } from '../support/tasks.js'
import { filesOf } from '../support/undo.js'
import { homeDelete, markers } from '../support/work.js'

const host = sharedHost()
const tab = sharedTab(host, { isNew: true })

const mark = (name = /^dsh-warrant/) => tab.page.getByRole('button', { name })
const panel = () => tab.page.getByRole('dialog', { name: 'dsh-warrant' })
const row = (hasText) => panel().getByRole('listitem').filter({ hasText })
const press = (name, within = panel()) => within.getByRole('button', { name }).click()

async function close() {
  await tab.page.keyboard.press('Escape')
  await panel().waitFor({ state: 'detached' })
}

async function type(line) {
  await tab.composer().fill(line)
  await tab.page.getByRole('option').first().waitFor()
  await tab.page.keyboard.press('Enter')
}

browserTest('a new session shows the mark, and the answer to each slash command, before any message', async () => {
  await mark(/^dsh-warrant (is at work|needs)/).waitFor()
  for (const [line, answer] of [
    ['/warrant', 'Auto tier: working. The preset is Auto (sandboxed-auto).'],
    ['/task', 'This workspace has no task'],
    ['/auto-report', 'No decisions in this session yet.'],
  ]) {
    await type(line)
    await tab.page.getByRole('status').filter({ hasText: answer }).waitFor()
  }

  await tab.session.command('/permission danger-full-access')
  await mark('does not stop dangerous calls').press('Enter')
  await row(/Approval card.*Off.*never asks.*Fix: /).waitFor()
  await panel().getByRole('tab', { name: 'Status' }).press('ArrowRight')
  await panel().getByText('Nothing yet.').waitFor()
  await close()
  await mark().and(tab.page.locator(':focus')).waitFor()
  await tab.session.command('/permission sandboxed-auto')
})

browserTest("after rm -rf src the panel's Undo brings the files back, and markup and secrets stay out", async () => {
  const { path } = tab.session.project
  const [hostile, secret] = ['<img src=x onerror=alert(1)>', 'w8Zq3LmN5vXc7RtYb2Kd9HsP4gFj6UaE']
  writeFiles(path, {
    'src/.env': `API_TOKEN=${secret}\nCOLOUR=teal\n`,
    'src/notes.md': `An unsaved thought, and ${secret}.\n`,
    [`src/${hostile}`]: `${hostile}\n`,
  })
  const before = filesOf(path)
  const stopped = `echo '${hostile}' ${'padding '.repeat(40)}; ${homeDelete(tab.session.project).call.arguments.command}`
  await tab.session.play([bash('rm -rf src'), bash(stopped)], { person: ({ reason }) => (reason.includes('papers') ? 'rejected' : 'allowed-once') })
  expect(existsSync(join(path, 'src'))).toBe(false)

  await mark().click()
  await panel().getByRole('tab', { name: 'Timeline' }).click()
  await press(/^Stopped/)
  expect(await row('Rejected by you').locator('pre').textContent()).toBe(stopped)
  expect(await panel().locator('time').allTextContents()).toEqual([expect.stringMatching(/\d\d:\d\d:\d\d/)])
  await press(/^All \d/)
  const loss = row('Destroyed unsaved work')
  await press('Show diff', loss)
  await loss.getByText('may hold credentials').waitFor()
  expect(await loss.locator('del').allTextContents()).toEqual([hostile, 'An unsaved thought, and ***.'])
  expect(await panel().textContent()).not.toContain('teal')
  expect(await panel().locator('img').count()).toBe(0)

  await press('Undo', loss)
  await loss.getByText('Undone.').waitFor()
  expect(filesOf(path)).toEqual(before)
  await row('Took a change back').waitFor()
  expect(readAudit(host.dsh.scratch.dshHome).at(-1)).toMatchObject({ outcome: 'undone', decidedBy: 'person' })
  expect(await tab.session.command('/auto-report')).toMatch(/Changed files \(2\)\n- [\d-]+ [\d:]+ `rm -rf src`/)
  await close()
})

browserTest('no request forces an undo', async () => {
  const { id: sessionId, project } = tab.session
  const ask = async (request) => (await callEndpoint(host.web, PANEL_ENDPOINT, { sessionId, ...request })).value.reply
  await tab.session.play([tool('write', { file_path: 'draft.md', content: "The agent's.\n" })])
  writeFiles(project.path, { 'draft.md': 'Mine.\n' })
  const { number: change } = (await ask({ topic: 'changes' })).at(-1)
  const { plan } = await ask({ topic: 'preview', change, force: true })
  await ask({ topic: 'undo', change, digest: plan.digest, force: true })

  expect(plan.left).toEqual([{ path: 'draft.md', why: 'changed-since' }])
  expect(readFileSync(join(project.path, 'draft.md'), 'utf8')).toBe('Mine.\n')
})

browserTest('the mark shows a grant, the panel ends it, and the next card takes the page back', async () => {
  await tab.session.command('/permission workspace-write')
  const { path } = tab.session.project
  const [first, second] = markers(tab.session.project, 2)
  const turn = tab.play([first.call, bash('until [ -e go ]; do sleep 0.1; done'), second.call])
  await tab.press('Allow this task', first.name)
  await mark('Grant active').click()
  await press('End the grant')
  await panel().getByText('You allowed this task').waitFor({ state: 'detached' })
  writeFiles(path, { go: '' })

  await tab.press('Reject', second.name)
  await turn
  expect([first.ran(), second.ran()]).toEqual([true, false])
})

browserTest("in Chinese, on a phone: the task's state, limits and review, and /warrant", async () => {
  const project = host.dsh.scratch.project()
  await runTask(['start', 'task-42', '--allow', 'src/**', '--branch', 'task/42'], { cwd: project.path, env: host.dsh.scratch.env })
  project.git('switch', '--quiet', '-C', 'task/42')
  const session = await host.web.session({ project })
  await session.play([...toRunning(), escalated(bash('git status')), write('src/new.js'), move('COMPLETE'), move('SUBMIT_REVIEW')])
  await tab.open(host.web, session, { locale: 'zh-CN', viewport: { width: 320, height: 568 } })

  await mark('任务：评审中').click()
  await panel().getByRole('tab', { name: '任务' }).click()
  await panel().locator('ins', { hasText: 'Written by the agent.' }).waitFor()
  expect(await panel().textContent()).toMatch(/task-42.*src\/\*\*.*dsh-warrant task accept --by/s)
  expect(await panel().getByRole('tabpanel').evaluate((it) => it.scrollWidth <= it.clientWidth)).toBe(true)
  expect(await session.command('/warrant')).toContain('- 危险操作：正常。')
  expect(await session.command('/auto-report')).toContain('作为常规操作允许 (1)')
})
