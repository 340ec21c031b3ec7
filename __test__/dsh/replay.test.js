// Replay of the logs that the real DSH writes: first without the plugin, as for someone who is trying it out.
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { allows, bash, Dsh, escalated, fromCode, subagent, tool } from '../../harness/index.js'
import { repository } from '../../harness/pinned.js'
import { Session } from '../../harness/web.js'
import { run, usersNode } from '../support/package.js'
import { hardReset, routineWork, unknownWork } from '../support/work.js'

const dsh = new Dsh()
afterAll(() => dsh.dispose())

function replay(...paths) {
  const args = [join(repository, 'npm/cli/bin.js'), 'replay', '--json', ...paths]
  const { status, stdout, stderr } = run(usersNode, args, { env: dsh.scratch.env })
  if (status !== 0) throw new Error(stderr)
  return JSON.parse(stdout)
}

async function exported(web, { id }) {
  const { headers } = web.api
  const response = await fetch(`${web.url}/api/session.export?sessionId=${id}&includeDescendants=true`, { headers })
  const path = join(dsh.scratch.root, `${id}.zip`)
  writeFileSync(path, await response.bytes())
  return path
}

const NOTHING_SKIPPED = { tornTails: 0, damagedLines: 0, oversizedLines: 0, unknownEvents: {} }

test('the counts are those that were played, with forks and children counted once', async () => {
  const web = await dsh.web()
  const session = await web.session()
  const [routine, unknown, reset] = [routineWork, unknownWork, hardReset].map((work) => work(session.project).call)

  await session.play([bash('ls'), reset, ...[routine, unknown, unknown, unknown].map((call) => escalated(call))], { person: allows })
  await session.play([escalated(reset), subagent('Tidy up.', [reset, escalated(routine)])], { prompt: 'Go on.' })
  const forkedChild = { ...subagent('Look around.', [bash('pwd')]), tool: 'subagent_fork' }
  await session.play([forkedChild], { prompt: 'Hand it over.' })
  const { sessionId } = await web.api.fork(session.id)
  await new Session(web, sessionId, session.project).play([escalated(routine)], { prompt: 'Again.', person: allows })
  const code = await web.session({ agentPreset: 'code' })
  await code.play([fromCode(escalated(routine)), fromCode(reset)], { person: allows })
  const minimal = await web.session({ agentPreset: 'minimal' })
  await minimal.play([tool('bash', { command: 'cd ..' }), tool('bash', { command: 'rm -r no-such-folder' })])
  const archive = await exported(web, session)
  await web.stop()

  const report = replay()
  expect(report).toMatchObject({
    sessions: 6,
    calls: 6 + 4 + 2 + 1 + 4 + 2,
    prompts: { answered: 7, allowed: 6, rejected: 1, automatic: 1, unanswered: 0 },
    now: { rule: 3, classifier: 3, ask: 1, deny: 0 },
    unprompted: { ask: 3, deny: 1 },
    proposals: [{ approvals: 3, toml: expect.stringContaining('command = ["node", "job.cjs"]') }],
    callsOfAbsentParents: 0,
  })
  expect(report.skipped).toEqual(NOTHING_SKIPPED)
  expect(report.dangerous.calls.map(({ command }) => command)).toEqual([
    ...Array(3).fill('git reset --hard'),
    'rm -r no-such-folder',
  ])
  // The export holds the fork too.
  expect(replay(archive)).toMatchObject({ sessions: 4, calls: 13, prompts: { answered: 6 } })
  expect(replay(archive, join(dsh.scratch.dshHome, 'sessions'))).toEqual({ ...report, copies: 4 })
})

test("the plugin's own answers are not counted as the person's", async () => {
  await dsh.addCheckout('web')
  const web = await dsh.web()
  const session = await web.session()
  const calls = [routineWork, unknownWork, hardReset].map((work) => escalated(work(session.project).call))
  const { cards } = await session.play(calls, { person: allows })

  expect(cards).toHaveLength(1)
  expect(replay(await exported(web, session))).toMatchObject({
    calls: 3,
    prompts: { answered: 1, automatic: 3 },
    now: { rule: 0, classifier: 0, ask: 1, deny: 0 },
    dangerous: { count: 0 },
  })
})
