import { buffer } from 'node:stream/consumers'

/** The decoder drops a byte order mark, but does not choose an encoding by it. */
const ENCODING_BY_MARK = new Map([
  ['fffe', 'utf-16le'],
  ['feff', 'utf-16be'],
])

/** @returns {Promise<string>} standard input, the same however an editor saved it */
export async function readStandardInput() {
  const bytes = await buffer(process.stdin)
  const encoding = ENCODING_BY_MARK.get(bytes.toString('hex', 0, 2)) ?? 'utf-8'
  return new TextDecoder(encoding).decode(bytes).replaceAll('\r\n', '\n')
}
