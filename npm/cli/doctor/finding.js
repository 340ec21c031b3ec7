/**
 * @typedef {object} Finding
 * @property {'ok' | 'warning' | 'problem'} level a warning may be what the user meant; a problem cannot be
 * @property {string} code stable, for scripts
 * @property {string} message
 * @property {string} [fix] always there, unless the level is `ok`
 * @property {string} [file]
 *
 * @typedef {typeof import('../../native/index.js') | undefined} Native absent if the addon does not load
 */

/** @type {(code: string, message: string) => Finding} */
export const ok = (code, message) => ({ level: 'ok', code, message })

/** @type {(level: Finding['level']) => (code: string, message: string, fix: string, file?: string) => Finding} */
const withLevel = (level) => (code, message, fix, file) => ({ level, code, message, fix, file })

export const warning = withLevel('warning')
export const problem = withLevel('problem')

export const NEEDS_ADDON = warning('not-checked', 'This cannot be checked without the addon.', 'Mend the addon first.')
