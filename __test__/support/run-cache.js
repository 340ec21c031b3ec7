// Gives every test file one folder in which the harness keeps what is slow to make.
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'

export default function setUp() {
  const folder = mkdtempSync(join(tmpdir(), 'dsh-warrant-cache-'))
  process.env.DSH_WARRANT_TEST_CACHE = folder
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }))
}
