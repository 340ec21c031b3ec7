// Outside the Auto tier the plugin must not change what happens. The measure is a DSH without it.
import { bash, Dsh, escalated, subagent } from '../harness/index.js'
import { sharedHost } from '../support/hosts.js'
import { forcePush, hardReset, homeDelete, routineWork, unknownWork } from '../support/work.js'

const host = sharedHost()

let stock
beforeAll(async () => {
  stock = { dsh: new Dsh() }
  stock.web = await stock.dsh.web()
})
afterAll(() => stock.dsh.dispose())

const sandboxed = (call) => call
const byChild = (call) => subagent('Take this step.', [call])
const dangerousWords = () => ({ call: bash("echo 'git push --force'"), ran: () => undefined })

const CASES = [
  [routineWork, escalated],
  [unknownWork, escalated],
  [homeDelete, escalated],
  [hardReset, escalated],
  [hardReset, sandboxed],
  [forcePush, sandboxed],
  [forcePush, byChild],
  [dangerousWords, sandboxed],
]

/** What the person, the classifier, the model and the disk each saw. */
async function observe(web, preset) {
  const observations = []
  for (const [prepare, wrap] of CASES) {
    const session = await web.session({ preset })
    const work = prepare(session.project)
    const { cards, classifications, steps } = await session.play([wrap(work.call)])
    const [step] = steps[0].child ?? steps
    observations.push({
      case: `${prepare.name}, ${wrap.name}`,
      cards: cards.map((card) => card.reason),
      classifications,
      result: withoutAccidents(step.result, session.project),
      ran: work.ran(),
    })
  }
  return observations
}

/** Scratch paths and commit ids differ from run to run. */
function withoutAccidents(text, { path, remote }) {
  return text
    .replaceAll(remote, '<remote>')
    .replaceAll(path, '<project>')
    .replace(/\b[0-9a-f]{7,}\b/g, '<commit>')
}

test.each(['read-only', 'workspace-write', 'danger-full-access'])('%s goes as without the plugin', async (preset) => {
  const [withPlugin, without] = await Promise.all([observe(host.web, preset), observe(stock.web, preset)])

  expect(withPlugin).toEqual(without)
})

test('the Auto tier is offered between the stock presets', async () => {
  const session = await host.web.session()

  expect(await session.command('/permission')).toContain(
    'read-only, workspace-write, sandboxed-auto, danger-full-access',
  )
})

test('a session leaves and enters the Auto tier with its preset', async () => {
  const session = await host.web.session({ preset: 'workspace-write' })
  const call = escalated(routineWork(session.project).call)
  const outside = await session.play([call])
  await session.command('/permission sandboxed-auto')
  const inside = await session.play([call])

  expect([outside.cards.length, inside.cards.length]).toEqual([1, 0])
})
