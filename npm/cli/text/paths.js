// Paths as people read and type them.
import { homedir } from 'node:os'

const IS_WINDOWS = process.platform === 'win32'
const HOME = `${homedir()}/`

/** @param {string} path */
export const abbreviated = (path) => (!IS_WINDOWS && path.startsWith(HOME) ? `~/${path.slice(HOME.length)}` : path)

/**
 * One word of a command that the reader will paste into a shell, or into PowerShell on Windows.
 * @param {string} path
 */
export function asArgument(path) {
  const short = abbreviated(path)
  if (/^(~\/)?[\p{L}\p{N}_./-]+$/u.test(short)) return short
  // PowerShell takes curly quotes for straight ones.
  return `'${IS_WINDOWS ? path.replace(/['\u2018-\u201b]/g, '$&$&') : path.replaceAll("'", "'\\''")}'`
}
