import { globSync } from 'node:fs'
import { availableParallelism } from 'node:os'
import { DSH_0_1, DSH_0_1_ON_BWRAP, DSH_0_2 } from './harness/versions.js'

const ON_BOTH = ['browser', 'contract', 'dsh', 'sandbox']

/** @param {string[]} folders */
const testsIn = (folders) => folders.map((folder) => `__test__/${folder}/*.test.js`)

/**
 * @param {string} displayName
 * @param {string[]} folders
 */
const project = (displayName, folders) => ({
  displayName,
  roots: folders.map((folder) => `__test__/${folder}`),
  testMatch: ['**/*.test.js'],
  transform: {},
})

/**
 * @param {import('./harness/versions.js').Version} version
 * @param {string[]} folders
 */
function onDsh({ name, obstacle }, folders) {
  // With `CI` set, nothing is skipped: the tests fail instead.
  const why = process.env.CI ? undefined : obstacle()
  if (!why) return [{ ...project(name, folders), globals: { DSH_VERSION: name } }]
  process.stderr.write(`Skipped on DSH ${name}, because ${why}:\n  ${globSync(testsIn(folders)).join('\n  ')}\n`)
  return []
}

/** @type {import('jest').Config} */
export default {
  projects: [
    project('once', ['cli', 'library', 'package']),
    ...onDsh(DSH_0_1, ON_BOTH),
    ...onDsh(DSH_0_1_ON_BWRAP, ['sandbox']),
    ...onDsh(DSH_0_2, [...ON_BOTH, 'dsh-0.2', 'later']),
  ],
  globalSetup: './__test__/support/run-cache.js',
  testSequencer: './__test__/support/longest-first.js',
  // A worker often waits, for a timeout or a browser, so there is one more than there are cores.
  maxWorkers: availableParallelism() + 1,
  // Generous, because a test may boot DSH on a busy machine.
  testTimeout: 120_000,
}
