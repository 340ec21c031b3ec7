import { afterAll, afterEach, beforeAll, test } from '@jest/globals'
import { launchBrowser, openPage } from '../../harness/browser.js'
import { findChromium, NO_CHROMIUM } from '../../harness/chromium.js'
import { waits } from '../../harness/index.js'

const LIMIT_MS = 300_000

/** A test that needs Chromium. Without one it is skipped, and says so; in CI it fails. */
export function browserTest(name, body) {
  if (findChromium() || process.env.CI) return test(name, body, LIMIT_MS)
  // Jest itself only counts skipped tests.
  process.stderr.write(`Skipped "${name}", because ${NO_CHROMIUM}.\n`)
  test.skip(name, body)
}

/**
 * One page on one session, for all tests of the enclosing block: loading the page is slow, and turns are cheap.
 *
 * @param host from `sharedHost`
 * @param options the session's. With `isNew` it has had no turn.
 */
export function sharedTab(host, { isNew, ...sessionOptions } = {}) {
  const tab = new Tab()
  beforeAll(async () => {
    tab.browser = await launchBrowser()
    await tab.open(host.web, await host.web.session(sessionOptions), { isNew })
  }, LIMIT_MS)
  afterEach(() => tab.reset())
  afterAll(() => tab.browser?.close())
  return tab
}

class Tab {
  #turn

  async open(web, session, { isNew, ...options } = {}) {
    // DSH lists a session once it has had a turn.
    if (!isNew) await session.play([])
    await this.page?.close()
    Object.assign(this, { web, session, page: await openPage(this.browser, web, session, options) })
    await (isNew ? this.composer() : this.page.getByText('Done.').first()).waitFor()
  }

  composer() {
    return this.page.locator('[data-composer-seat]').getByRole('textbox')
  }

  /** Starts a turn whose cards are left to the page. */
  play(calls, options) {
    const turn = this.session.play(calls, { person: waits, ...options })
    const settled = () => (this.#turn = undefined)
    this.#turn = turn.then(settled, settled)
    return turn
  }

  /**
   * The card that shows this text, once it has the engine's details. An answered card stays for a moment, so the text
   * must not be on the one before.
   */
  card(text) {
    // Given a string, Playwright ignores case.
    const hasText = new RegExp(RegExp.escape(text))
    return this.page.getByRole('alertdialog').and(this.page.locator('[data-risk]')).filter({ hasText })
  }

  /** Presses a button on that card. */
  press(name, text) {
    return this.card(text).getByRole('button', { name, exact: true }).click()
  }

  /** The labels of the card's answers. */
  async buttons(text) {
    await this.card(text).waitFor()
    return this.card(text).locator('footer').getByRole('button').allTextContents()
  }

  /** So that a test that fails does not take the next with it. */
  async reset() {
    const turn = this.#turn
    if (turn) await this.session.cancel().then(() => turn)
    await this.page?.unrouteAll({ behavior: 'ignoreErrors' })
  }
}
