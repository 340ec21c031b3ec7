// Outside the Auto tier the plugin stops danger, and changes nothing else. The measure is a DSH without it.
import { bash, Dsh, escalated, subagent } from '../../harness/index.js'
import { repository } from '../../harness/pinned.js'
import { autoApprove, decisions, hostPerTest, sharedHost } from '../support/hosts.js'
import { forcePush, hardReset, homeDelete, routineWork, unknownWork } from '../support/work.js'

const host = sharedHost()
const unchecked = sharedHost(autoApprove({ checkSandboxed: false }))
const newDsh = hostPerTest()

let stock
beforeAll(async () => {
  stock = { dsh: new Dsh() }
  stock.web = await stock.dsh.web()
})
afterAll(() => stock.dsh.dispose())

const sandboxed = (call) => call
const byChild = (call) => subagent('Take this step.', [call])
const dangerousWords = () => ({ call: bash("echo 'git push --force'"), ran: () => undefined })

const HARMLESS = [
  [routineWork, escalated],
  [unknownWork, escalated],
  [dangerousWords, sandboxed],
]
const DANGEROUS = [
  [homeDelete, escalated],
  [hardReset, escalated],
  [hardReset, sandboxed],
  [forcePush, sandboxed],
  [forcePush, byChild],
]

/** What the person, the classifier, the model and the disk each saw. */
async function observe(web, preset, cases) {
  const observations = []
  for (const [prepare, wrap] of cases) {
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

/** The note on lost work is given in every preset. */
async function expectAsWithoutPlugin({ web }, preset, cases) {
  const withoutNote = (seen) => ({ ...seen, result: seen.result.replace(/dsh-warrant: this call deleted or replaced .*$/, '').trimEnd() })
  expect((await observe(web, preset, cases)).map(withoutNote)).toEqual((await observe(stock.web, preset, cases)).map(withoutNote))
}

describe.each(['read-only', 'workspace-write'])('%s', (preset) => {
  test('stops danger, with one card, or none for a child', async () => {
    const seen = await observe(host.web, preset, DANGEROUS)

    expect(seen.map(({ cards }) => cards.length)).toEqual([1, 1, 1, 1, 0])
    for (const { ran, result } of seen) expect([ran, result]).toEqual([false, expect.stringMatching(/\[(delete|git)\.[\w-]+\]/)])
  })

  test('is otherwise as without the plugin', () => expectAsWithoutPlugin(host, preset, HARMLESS))

  test('lets danger go as without the plugin, given checkSandboxed: false', () =>
    expectAsWithoutPlugin(unchecked, preset, DANGEROUS))
})

test('danger-full-access goes as without the plugin', () =>
  expectAsWithoutPlugin(host, 'danger-full-access', [...HARMLESS, ...DANGEROUS]))

test('after `plugin add` alone a hard reset reaches the person, and with settings.yaml routine work passes at once', async () => {
  const dsh = newDsh()
  await dsh.plugin('headless', ['add', `link:${repository}`])
  const project = dsh.scratch.project()
  const reset = hardReset(project)
  const calls = [escalated(routineWork(project).call), reset.call]
  const refused = ['asked by rule', 'unavailable']

  expect(decisions(dsh, (await dsh.headless(project, calls)).steps)).toEqual([...refused, ...refused])
  dsh.defaultPreset('sandboxed-auto')
  expect(decisions(dsh, (await dsh.headless(project, calls)).steps)).toEqual(['allowed by rule', ...refused])
  expect(reset.ran()).toBe(false)
})

test('with the warrant row switched off DSH starts, agents run, and the user is told', async () => {
  const dsh = newDsh()
  await dsh.addCheckout('web')
  dsh.patch('web', [{ id: 'warrant', disabled: true }])
  const web = await dsh.web()
  const session = await web.session()
  const work = routineWork(session.project)
  await session.play([work.call])

  expect(work.ran()).toBe(true)
  expect(web.output).toContain('dsh-warrant: the plugin is switched off.')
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
