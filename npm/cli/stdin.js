import { buffer } from 'node:stream/consumers'

/** @returns {Promise<string>} standard input, the same however an editor saved it */
export async function readStandardInput() {
  const { decodeText } = await import('../native/index.js')
  return decodeText(await buffer(process.stdin)).replaceAll('\r\n', '\n')
}
