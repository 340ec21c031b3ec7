import { readFileSync } from 'node:fs'
import { resolve } from 'node:path'

/** Where the corpus's commands were typed. */
export const CONTEXTS = {
  bash: { workspace: '/home/dev/project', home: '/home/dev' },
  pwsh: { workspace: 'C:\\Users\\dev\\project', home: 'C:\\Users\\dev' },
}

/** @typedef {{ shell: keyof typeof CONTEXTS, command: string }} Line */

/**
 * The corpus that the command line names. Ends the process if there is none, or it cannot be read.
 * @returns {Line[]}
 */
export function givenCorpus() {
  const [path, ...extra] = process.argv.slice(2)
  if (path === undefined || extra.length > 0) {
    console.error('Usage: npm run bench -- <corpus.jsonl>')
    process.exit(2)
  }
  try {
    // npm runs scripts from the repository, and keeps the caller's folder in INIT_CWD.
    return parse(new TextDecoder().decode(readFileSync(resolve(process.env.INIT_CWD ?? '.', path))))
  } catch (error) {
    console.error(`Cannot measure ${path}: ${/** @type {Error} */ (error).message}`)
    process.exit(1)
  }
}

/** @param {string} text */
function parse(text) {
  const corpus = text.split('\n').flatMap((line, index) => {
    if (line.trim() === '') return []
    const { shell = 'bash', command } = JSON.parse(line)
    if (typeof command !== 'string') throw new Error(`line ${index + 1} has no command`)
    if (!Object.hasOwn(CONTEXTS, shell)) throw new Error(`line ${index + 1} names a shell other than bash or pwsh`)
    return [{ shell, command }]
  })
  if (corpus.length === 0) throw new Error('it has no commands')
  return corpus
}
