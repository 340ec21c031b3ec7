#!/usr/bin/env node
import process from 'node:process'
import { main } from './main.js'
import { Status } from './status.js'

// Status 0 means routine, so a run that stops short, for whatever reason, must not end with it.
process.exitCode = Status.failure

process.stdout.on('error', (/** @type {NodeJS.ErrnoException} */ error) => {
  // A reader such as `head` may leave early. The status still gives the risk.
  if (error.code === 'EPIPE') return
  console.error(`dsh-warrant: ${error.message}`)
  process.exit(Status.failure)
})

process.exitCode = await main(process.argv.slice(2))
