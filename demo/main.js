// Plays a short task on the real DSH with this checkout as a plugin, and tells what came of it.
// With `--web`, you answer the cards in DSH Web.
import { existsSync } from 'node:fs'
import { constants } from 'node:os'
import { Dsh, Scratch, versionUnderTest, waits } from '../harness/index.js'
import { openInBrowser } from './open.js'
import { tellStory } from './story.js'
import { CALLS, classifier, createProject, person, PROMPT } from './task.js'

/** @param {Dsh} dsh */
async function playTask(dsh) {
  console.log(`Starting DSH with dsh-warrant in a scratch home, ${dsh.scratch.home}.\nThe model and the person are scripted.\n`)
  await dsh.addCheckout('web')
  const web = await dsh.web()
  const session = await web.session({ project: createProject(dsh.scratch) })

  console.log(`Task: ${PROMPT}\n`)
  const { steps } = await session.play(CALLS, { prompt: PROMPT, classifier, person })
  tellStory(dsh.scratch, session, steps, { undoes: true })
}

/** @param {Dsh} dsh */
async function showTask(dsh) {
  console.log(`Starting DSH Web with dsh-warrant in a scratch home, ${dsh.scratch.home}.\nThe model is scripted, and you are the person.\n`)
  await dsh.addCheckout('web')
  const web = await dsh.web()
  const session = await web.session({ project: createProject(dsh.scratch) })
  const turn = session.play(CALLS, { prompt: PROMPT, classifier, person: waits })

  console.log(`Open ${web.url} and choose "A scripted task" in the sidebar. Ctrl+C removes it all.\n`)
  if (process.stdout.isTTY) openInBrowser(web.url)
  // The turn rejects if the person stops it.
  const finished = await turn.catch(() => undefined)
  if (finished) {
    tellStory(dsh.scratch, session, finished.steps, { undoes: false })
    console.log(`Try /auto-report, or send the same message to play it again: ${PROMPT}`)
  }
  await web.ended()
}

const flags = process.argv.slice(2)
if (flags.some((flag) => flag !== '--web')) {
  console.error('Usage: npm start [-- --web]')
  process.exit(2)
}

// The sandbox leaves `/tmp` open, so a home there would show nothing of it.
const dsh = new Dsh(versionUnderTest, new Scratch(existsSync('/var/tmp') ? '/var/tmp' : undefined))
for (const signal of /** @type {const} */ (['SIGINT', 'SIGTERM'])) {
  process.on(signal, () => dsh.dispose().finally(() => process.exit(128 + constants.signals[signal])))
}
try {
  await (flags.includes('--web') ? showTask(dsh) : playTask(dsh))
} finally {
  await dsh.dispose()
}
