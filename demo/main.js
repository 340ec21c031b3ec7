// Plays a short task on the real DSH with this checkout as a plugin, and prints what was decided.
import { constants } from 'node:os'
import { Dsh } from '../__test__/harness/index.js'
import { readAudit } from '../npm/native/index.js'
import { describeStep } from './report.js'
import { CALLS, classifier, createProject, person, PROMPT } from './task.js'

/** @param {Dsh} dsh */
async function playTask(dsh) {
  console.log('Starting DSH with dsh-warrant in a scratch home. The model and the person are scripted.\n')
  await dsh.addCheckout('web')
  const web = await dsh.web()
  const session = await web.session({ project: createProject(dsh.scratch) })

  console.log(`Task: ${PROMPT}\n`)
  const { steps, cards, classifications } = await session.play(CALLS, { prompt: PROMPT, classifier, person })

  const audit = readAudit(dsh.scratch.dshHome, { session: session.id })
  for (const step of steps) console.log(`${describeStep(step, audit)}\n`)
  console.log(`${steps.length} calls: the classifier saw ${classifications.length}, the person ${cards.length}.`)
}

if (process.argv.length > 2) {
  console.error('Usage: npm start')
  process.exit(2)
}

const dsh = new Dsh()
for (const signal of /** @type {const} */ (['SIGINT', 'SIGTERM'])) {
  process.on(signal, () => dsh.dispose().finally(() => process.exit(128 + constants.signals[signal])))
}
try {
  await playTask(dsh)
} finally {
  await dsh.dispose()
}
