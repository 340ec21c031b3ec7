// Photographs two cards, in both languages and both themes, and the panel. Chinese needs a CJK font on the machine.
import { join } from 'node:path'
import { launchBrowser, openPage } from '../harness/browser.js'
import { bash, Dsh, escalated, says, Scratch, tool, writeFiles } from '../harness/index.js'
import { repository } from '../harness/pinned.js'
import { createProject, PROMPT } from './task.js'

/** @import { Call } from '../harness/calls.js' */

const NOTES = 'Release 1.4.0\nStart-up is faster.\nStatus: draft\n'
const EDIT = {
  file_path: '../Documents/notes.md',
  old_string: 'Status: draft',
  new_string: 'The README warns about force pushes.\nStatus: ready',
}

/** @type {{ name: string, call: Call, looks: [locale: string, colorScheme: 'light' | 'dark'][] }[]} */
const CARDS = [
  {
    name: 'dangerous',
    call: escalated(bash('rm -r -f build ~/Documents && echo done'), 'Tidy up some leftover files.'),
    looks: [['en', 'dark'], ['zh', 'light']],
  },
  {
    name: 'edit',
    call: escalated(tool('edit', EDIT), 'The release notes are kept outside the project.'),
    looks: [['en', 'light'], ['zh', 'dark']],
  },
]

/** Around the card, in CSS pixels. */
const MARGIN = 8

const browser = await launchBrowser()
// In /tmp, which the sandbox opens, the mark would warn that nothing can be hidden.
const dsh = new Dsh(undefined, new Scratch('/var/tmp'))
try {
  await dsh.addCheckout('web')
  const web = await dsh.web()
  const session = await web.session({ project: createProject(dsh.scratch) })
  writeFiles(dsh.scratch.home, { 'Documents/notes.md': NOTES })

  for (const { name, call, looks } of CARDS) {
    const person = async () => {
      for (const [locale, colorScheme] of looks) {
        const page = await openPage(browser, web, session, { locale, colorScheme, deviceScaleFactor: 2 })
        const card = page.locator('.warrant-card[data-risk]')
        const box = await card.boundingBox()
        if (!box) throw new Error('The card is not visible.')
        const path = join(repository, `docs/images/card-${name}-${locale}-${colorScheme}.png`)
        const clip = { x: box.x - MARGIN, y: box.y - MARGIN, width: box.width + 2 * MARGIN, height: box.height + 2 * MARGIN }
        await page.screenshot({ path, clip })
        await page.close()
        console.log(path)
      }
      return /** @type {const} */ ('rejected')
    }
    await session.play([call], { prompt: PROMPT, classifier: says('{"verdict":"ask"}'), person })
  }

  writeFiles(session.project.path, { 'drafts/plan.md': '# Plan\nShip the parser first.\n' })
  await session.play([escalated(bash('git status')), bash('rm -rf drafts')], { prompt: PROMPT })
  const page = await openPage(browser, web, session, { viewport: { width: 1280, height: 800 }, deviceScaleFactor: 1.5 })
  await page.locator('.warrant-mark[data-state]').click()
  await page.getByRole('tab', { name: 'Timeline' }).click()
  await page.getByRole('button', { name: 'Show diff' }).click()
  await page.locator('dialog del').first().waitFor()
  const path = join(repository, 'docs/images/panel-en-light.png')
  await page.screenshot({ path })
  console.log(path)
} finally {
  await browser.close()
  await dsh.dispose()
}
