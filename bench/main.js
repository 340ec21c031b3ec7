// `npm run bench [-- <corpus.jsonl>]`: the fingerprint, and then the corpus if there is one.
await import('./fingerprint.js')
if (process.argv.length > 2) await import('./assess.js')
