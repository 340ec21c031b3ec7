// Fills a folder of the harness's cache.
import { spawnSync } from 'node:child_process'
import * as fs from 'node:fs'
import { dirname } from 'node:path'

/**
 * Creates a folder atomically, so that a failed download leaves no partial one.
 *
 * @param {string} folder
 * @param {(scratch: string) => string | undefined} make gives the finished folder, inside `scratch`, unless it fails
 */
export function makeOnce(folder, make) {
  if (fs.existsSync(folder)) return
  fs.mkdirSync(dirname(folder), { recursive: true })
  const scratch = fs.mkdtempSync(`${folder}-`)
  try {
    const made = make(scratch)
    if (made) fs.renameSync(made, folder)
  } finally {
    fs.rmSync(scratch, { recursive: true })
  }
}

/** @type {(cwd: string, program: string, ...args: string[]) => boolean} */
export const succeeds = (cwd, program, ...args) =>
  spawnSync(program, args, { cwd, stdio: ['ignore', 'ignore', 'inherit'] }).status === 0
