import { existsSync } from 'node:fs'
import { dirname } from 'node:path'
import { launchBrowser } from '../../harness/browser.js'
import { pinnedNode, repository } from '../../harness/pinned.js'
import { Process } from '../../harness/process.js'
import { browserTest } from '../support/browser.js'

browserTest('the web demo lets a newcomer answer its cards, and leaves nothing behind', async () => {
  const browser = await launchBrowser()
  const demo = new Process(pinnedNode, ['demo/main.js', '--web'], { cwd: repository, env: process.env })
  try {
    const page = await browser.newPage({ locale: 'en-US' })
    page.setDefaultTimeout(60_000)
    await page.goto(await demo.printed(/http:\/\/127\.0\.0\.1:\d+(?= )/))
    const finished = demo.printed(/play it again/)
    await page.getByRole('treeitem', { name: 'A scripted task' }).click()
    for (const [text, name] of [
      ['cp README.md', 'Allow once'],
      ['rm -r -f', 'Reject'],
      ['git push --force', 'Reject'],
    ]) {
      await page.getByRole('alertdialog').filter({ hasText: text }).getByRole('button', { name }).click()
    }
    await finished
    await demo.stop()

    expect(demo.output.match(/\w+ by person/g)).toEqual(['allowed by person', ...Array(2).fill('rejected by person')])
    expect(demo.output).toMatch(/The file says: Five years[^]*launch-plan.md → dsh-warrant undo \d+/)
    expect(existsSync(dirname(/scratch home, (.*)\.$/m.exec(demo.output)[1]))).toBe(false)
  } finally {
    await Promise.all([browser.close(), demo.stop()])
  }
})
