// The card of a protected edit. The row is not enabled, and `protect` holds all the same.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { tool, writeFiles } from '../../harness/index.js'
import { browserTest, sharedTab } from '../support/browser.js'
import { sharedHost } from '../support/hosts.js'

const PATH = 'migrations/1.sql'

const host = sharedHost([{ id: 'hook-dsh-workspace-approve', config: { protect: ['migrations/**'] } }])
const tab = sharedTab(host)

browserTest('a protected edit shows its diff, and is refused if the file changes while the card waits', async () => {
  const { path: workspace } = tab.session.project
  const text = () => readFileSync(join(workspace, PATH), 'utf8')
  const calls = [tool('read', { file_path: PATH }), tool('edit', { file_path: PATH, old_string: 'two', new_string: '2' })]
  writeFiles(workspace, { [PATH]: 'one\ntwo\n' })

  const overtaken = tab.play(calls)
  const card = tab.card(PATH)
  await card.waitFor()
  expect([await card.locator('del').allTextContents(), await card.locator('ins').allTextContents()]).toEqual([['two'], ['2']])
  expect(await card.textContent()).toContain('Only you can allow a change to a protected path.')
  expect(await tab.buttons(PATH)).toEqual(['Reject', 'Allow once'])
  writeFiles(workspace, { [PATH]: 'ONE\ntwo\n' })
  await tab.press('Allow once', PATH)
  expect((await overtaken).steps[1].result).toContain('dsh-warrant stopped this call')
  expect(text()).toBe('ONE\ntwo\n')

  const again = tab.play(calls)
  await tab.press('Allow once', 'ONE')
  await again
  expect(text()).toBe('ONE\n2\n')
})
