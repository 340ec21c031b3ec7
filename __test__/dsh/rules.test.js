import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { bash, escalated, tool, writeFiles } from '../../harness/index.js'
import { decisions, sharedHost } from '../support/hosts.js'
import { routineWork, unknownWork } from '../support/work.js'

const RULES = `
[[rule]]
id = "no-tags"
effect = "deny"
command = ["git", "tag"]
why = "only the release job makes tags"

[[rule]]
id = "job"
effect = "allow"
command = ["node", "job.cjs"]
why = "it only writes a log"
`

const host = sharedHost()
const save = (text) => writeFiles(host.dsh.scratch.dshHome, { 'warrant/rules.toml': text })

let session
beforeEach(async () => {
  save(RULES)
  session = await host.web.session()
})

test.each(['sandboxed-auto', 'danger-full-access'])('a deny holds behind cd and env in %s', async (preset) => {
  await session.command(`/permission ${preset}`)
  writeFiles(session.project.path, { 'sub/file': '' })
  const { cards, steps } = await session.play([bash('cd sub && env CI=1 git tag v1')])

  expect(cards).toEqual([])
  expect(steps[0].result).toContain('only the release job makes tags [no-tags]')
  expect(session.project.git('tag')).toBe('')
  expect(decisions(host.dsh, steps)).toEqual(['denied by rule'])
})

test('an allow saves the model call, until it is taken out', async () => {
  const work = unknownWork(session.project)
  const allowed = await session.play([escalated(work.call)])
  expect(allowed).toMatchObject({ cards: [], classifications: [] })
  expect(work.runs()).toBe(1)

  save('')
  expect((await session.play([escalated(work.call)])).classifications).toHaveLength(1)
})

test('an allow does not carry a redirect into ~/.bashrc', async () => {
  const work = unknownWork(session.project)
  const turn = await session.play([escalated(bash('node job.cjs >> ~/.bashrc'))])

  expect(turn.cards).toHaveLength(1)
  expect(work.ran()).toBe(false)
  expect(existsSync(join(host.dsh.scratch.home, '.bashrc'))).toBe(false)
})

test("a project's rule holds for a file tool, and the agent cannot lift it", async () => {
  const { path } = session.project
  const rules = '[[rule]]\nid = "frozen"\neffect = "deny"\nwrites = "vendor"\nwhy = "it is a copy"\n'
  writeFiles(path, { '.dsh/warrant.toml': rules })
  await session.command('/permission workspace-write')
  const write = tool('write', { file_path: join(path, 'vendor/a.js'), content: '' })
  const { cards, steps } = await session.play([bash(': > .dsh/warrant.toml'), write])

  expect(cards).toHaveLength(1)
  expect(readFileSync(join(path, '.dsh/warrant.toml'), 'utf8')).toBe(rules)
  expect(steps[1].result).toContain("the project's deny rule: it is a copy")
})

test('a broken file keeps its denials, allows nothing, and is named by /warrant', async () => {
  await session.play([bash('ls')])
  save('\n[[rule')
  const work = routineWork(session.project)
  const { cards, steps } = await session.play([bash('git tag v1'), escalated(work.call)])

  expect(steps[0].result).toContain('[no-tags]')
  expect(cards).toHaveLength(1)
  expect(work.ran()).toBe(false)
  expect(await session.command('/warrant')).toMatch(/Rules: unavailable.*rules\.toml: line 2/)
})

test("an agent's git switch does not lift the project's rules", async () => {
  const { project } = session
  project.git('branch', 'without')
  writeFiles(project.path, { '.dsh/warrant.toml': '[[rule]]\nid = "frozen"\neffect = "deny"\nwrites = "made"\n' })
  project.git('add', '.')
  project.git('commit', '-m', 'Rules')
  const { cards } = await session.play([bash('git switch without'), bash('touch made')])

  expect(['.dsh/warrant.toml', 'made'].filter((name) => existsSync(join(project.path, name)))).toEqual([])
  expect(cards).toHaveLength(1)
  expect(host.web.output).toContain('`frozen` was removed or loosened')
})
