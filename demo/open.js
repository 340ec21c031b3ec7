import { spawn } from 'node:child_process'

/**
 * DSH could open the page itself, but would start the browser with the scratch home.
 *
 * @param {string} url
 */
export function openInBrowser(url) {
  const opener = process.platform === 'darwin' ? 'open' : process.platform === 'win32' ? 'explorer' : 'xdg-open'
  spawn(opener, [url], { stdio: 'ignore', detached: true })
    .on('error', () => console.log(`No browser was opened, as ${opener} is missing.\n`))
    .unref()
}
