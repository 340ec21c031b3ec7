import { readdirSync } from 'node:fs'
import { launchBrowser } from '../../harness/browser.js'
import { Scratch } from '../../harness/index.js'
import { pinnedNode, repository } from '../../harness/pinned.js'
import { Process } from '../../harness/process.js'
import { browserTest } from '../support/browser.js'

browserTest('the web demo lets a newcomer answer its cards, and leaves nothing behind', async () => {
  const [browser, scratch] = [await launchBrowser(), new Scratch()]
  const { TMPDIR } = scratch.env
  const demo = new Process(pinnedNode, ['demo/main.js', '--web'], { cwd: repository, env: { ...process.env, TMPDIR } })
  try {
    const page = await browser.newPage({ locale: 'en-US' })
    page.setDefaultTimeout(60_000)
    await page.goto(await demo.printed(/http:\/\/127\.0\.0\.1:\d+(?= )/))
    const finished = demo.printed(/play it again/)
    await page.getByRole('treeitem', { name: 'A scripted task' }).click()
    for (const [text, name] of [
      ['cp README.md', 'Allow this task'],
      ['git reset --hard', 'Reject'],
      ['rm -r -f', 'Reject'],
      ['git push --force', 'Reject'],
    ]) {
      await page.getByRole('alertdialog').filter({ hasText: text }).getByRole('button', { name }).click()
    }
    await finished
    await demo.stop()

    expect(demo.output.match(/\w+ by person/g)).toEqual(['allowed by person', ...Array(3).fill('rejected by person')])
    expect(readdirSync(TMPDIR).filter((name) => name.startsWith('dsh-warrant-'))).toEqual([])
  } finally {
    await Promise.all([browser.close(), demo.stop()])
    scratch.remove()
  }
})
