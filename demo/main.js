// Plays a short task on the real DSH with this checkout as a plugin, and prints what was decided.
// With `--web`, you answer the cards in DSH Web.
import { constants } from 'node:os'
import { Dsh, waits } from '../harness/index.js'
import { readAudit } from '../harness/audit.js'
import { openInBrowser } from './open.js'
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

  printSteps(dsh, session.id, steps)
  console.log(`${steps.length} calls: the classifier saw ${classifications.length}, the person ${cards.length}.`)
}

/** @param {Dsh} dsh */
async function showTask(dsh) {
  console.log('Starting DSH Web with dsh-warrant in a scratch home. The model is scripted, and you are the person.\n')
  await dsh.addCheckout('web')
  const web = await dsh.web()
  const session = await web.session({ project: createProject(dsh.scratch) })
  const turn = session.play(CALLS, { prompt: PROMPT, classifier, person: waits })

  console.log(`Open ${web.url} and choose "A scripted task" in the sidebar. Ctrl+C removes it all.\n`)
  if (process.stdout.isTTY) openInBrowser(web.url)
  // The turn rejects if the person stops it.
  const finished = await turn.catch(() => undefined)
  if (finished) {
    printSteps(dsh, session.id, finished.steps)
    console.log(`Try /auto-report, or send the same message to play it again: ${PROMPT}`)
  }
  await web.ended()
}

/**
 * @param {Dsh} dsh
 * @param {string} session
 * @param {import('../harness/model.js').Step[]} steps
 */
function printSteps(dsh, session, steps) {
  const audit = readAudit(dsh.scratch.dshHome, { session })
  for (const step of steps) console.log(`${describeStep(step, audit)}\n`)
}

const flags = process.argv.slice(2)
if (flags.some((flag) => flag !== '--web')) {
  console.error('Usage: npm start [-- --web]')
  process.exit(2)
}

const dsh = new Dsh()
for (const signal of /** @type {const} */ (['SIGINT', 'SIGTERM'])) {
  process.on(signal, () => dsh.dispose().finally(() => process.exit(128 + constants.signals[signal])))
}
try {
  await (flags.includes('--web') ? showTask(dsh) : playTask(dsh))
} finally {
  await dsh.dispose()
}
