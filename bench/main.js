// `npm run bench [-- <corpus.jsonl>]`. Each part has a process of its own, so that none pays for another's memory.
import { fileURLToPath } from 'node:url'
import { run } from '../scripts/lib/run.js'

const PARTS = ['startup', 'decision', 'bounds', 'snapshots', 'fingerprint', 'ignored', 'check', 'audit', 'replay']
const CORPUS_PARTS = ['assess', 'peer']

const corpus = process.argv.slice(2)
for (const part of corpus.length > 0 ? [...CORPUS_PARTS, ...PARTS] : PARTS) {
  console.log(`\n== ${part}`)
  run(process.execPath, [fileURLToPath(new URL(`${part}.js`, import.meta.url)), ...corpus], { cwd: process.cwd() })
}
