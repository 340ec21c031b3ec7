import { afterAll, afterEach, beforeAll, test } from '@jest/globals'
import { readAudit } from '../../harness/audit.js'
import { Dsh, versionUnderTest } from '../../harness/index.js'

/**
 * One DSH Web with the plugin, for all tests of the enclosing block. Booting is slow and sessions are cheap.
 *
 * @param {object[]} [patch] the user's patch
 * @param {(env: object) => object} [variables] more for its environment
 * @returns {{ dsh: Dsh, web: import('../../harness/web.js').Web }} filled in before the first test
 */
export function sharedHost(patch = [], variables) {
  const host = {}
  beforeAll(async () => {
    host.dsh = new Dsh()
    Object.assign(host.dsh.scratch.env, variables?.(host.dsh.scratch.env))
    await host.dsh.addCheckout('web')
    host.dsh.patch('web', patch)
    host.web = await host.dsh.web()
  })
  afterAll(() => host.dsh.dispose())
  return host
}

/** @returns {() => Dsh} makes a DSH that is disposed of when the test ends */
export function hostPerTest() {
  const made = []
  afterEach(() => Promise.all(made.splice(0).map((dsh) => dsh.dispose())))
  return () => {
    const dsh = new Dsh()
    made.push(dsh)
    return dsh
  }
}

/** Defines a test of something that only one version of DSH has. */
export const testOn = (version) => (version === versionUnderTest ? test : () => {})

/** A patch that configures the Auto tier. */
export const autoApprove = (config) => [{ id: 'auto-approve', config }]

/** What the audit holds of a turn's calls, as in `['asked by rule', 'rejected by person']`. */
export function decisions(dsh, steps) {
  const ids = steps.map((step) => step.id)
  return readAudit(dsh.scratch.dshHome)
    .filter((record) => ids.some((id) => record.call === id || record.call.startsWith(`${id}:`)))
    .map(({ outcome, decidedBy }) => (decidedBy ? `${outcome} by ${decidedBy}` : outcome))
}

/** A patch that adds the row in a file. */
export const insertRow = (id, url) => ({ insert: [{ id, name: url.href }] })
