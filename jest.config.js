/** @type {import('jest').Config} */
export default {
  roots: ['__test__'],
  testMatch: ['**/*.test.js'],
  modulePathIgnorePatterns: ['<rootDir>/__test__/host/'],
  transform: {},
  // Generous, because a test may boot DSH on a busy machine. No test waits for a fixed time.
  testTimeout: 120_000,
}
