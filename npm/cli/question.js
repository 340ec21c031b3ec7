import { createInterface } from 'node:readline'

export const hasTerminal = () => Boolean(process.stdin.isTTY && process.stdout.isTTY)

/** @returns {Promise<boolean>} false too if the input ends */
export async function agrees() {
  if (process.stdin.readableEnded) return false
  process.stdout.write('Go ahead? [y/N] ')
  // The terminal edits the line itself, and Ctrl-C ends the command as usual.
  const answers = createInterface({ input: process.stdin, terminal: false })
  const { value = '' } = await answers[Symbol.asyncIterator]().next()
  answers.close()
  return /^y(es)?$/i.test(value.normalize('NFKC').trim())
}
