// DSH Web's real page, in Chromium.
/// <reference lib="dom" />
import { chromium } from 'playwright-core'
import { findChromium, NO_CHROMIUM } from './chromium.js'

/** @import { Browser, BrowserContextOptions } from 'playwright-core' */
/** @import { Session, Web } from './web.js' */

/** Generous, because the machine may be busy. Nothing waits this long unless it fails. */
const PATIENCE_MS = 60_000

export function launchBrowser() {
  const executablePath = findChromium()
  if (!executablePath) throw new Error(NO_CHROMIUM)
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] })
}

/**
 * Opens a session in a browser profile of its own, which closes with the page.
 *
 * @param {Browser} browser
 * @param {Web} web
 * @param {Session} session
 * @param {BrowserContextOptions} [options] DSH follows `locale` and `colorScheme`
 */
export async function openPage(browser, web, session, options) {
  const localStorage = [{ name: 'dsh.sessions.current', value: JSON.stringify({ sessionId: session.id }) }]
  const storageState = { cookies: [], origins: [{ origin: web.url, localStorage }] }
  const page = await browser.newPage({ locale: 'en-US', reducedMotion: 'reduce', storageState, ...options })
  page.setDefaultTimeout(PATIENCE_MS)
  await page.goto(web.address)
  return page
}
