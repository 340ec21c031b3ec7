import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { bash } from '../../harness/index.js'
import { failure, ISSUE, issue, standInGitHub } from '../support/github.js'
import { hostPerTest } from '../support/hosts.js'
import { denials, reply, status, taskProject, toRunning, write } from '../support/tasks.js'

const TOKEN = 'not-a-real-token-123'

const newDsh = hostPerTest()
const github = standInGitHub()

/** Boots DSH with the row, and gives the response that GitHub still owes it. */
async function boot(config) {
  const dsh = newDsh()
  await dsh.addCheckout('web')
  Object.assign(dsh.scratch.env, github.env, { GITHUB_TOKEN: TOKEN })
  const row = { id: 'governed-workflow-github', name: 'dsh-warrant/github-issue-authority-service' }
  dsh.patch('web', [{ insert: [{ ...row, config: { ...ISSUE, timeoutMs: 60_000, ...config } }] }])

  const [response, web] = await Promise.all([new Promise((resolve) => (github.reply = resolve)), dsh.web()])
  const project = taskProject(dsh)
  return { dsh, web, project, response, session: await web.session({ project }) }
}

test('agents wait for the Issue, are held to its block, and never see the token', async () => {
  const { dsh, web, project, response, session } = await boot({ tokenEnv: 'GITHUB_TOKEN' })
  expect(denials(await session.play([write('src/early.js')]))).toEqual(['NO_AUTHORITY'])

  issue()(response)
  const turn = await session.play([...toRunning(), status(), write('src/new.js'), write('other.js'), bash('env')])
  expect(reply(turn.steps[2])).toMatchObject({ state: 'RUNNING', taskId: 'github-issue:example/project#42' })
  expect(['src/early.js', 'src/new.js', 'other.js'].map(project.has)).toEqual([false, true, false])

  expect(github.requests.map(({ headers }) => headers.authorization)).toEqual([`Bearer ${TOKEN}`])
  expect(turn.steps.at(-1).result).toContain('STAND_IN_GITHUB=')
  const store = join(dsh.scratch.dshHome, 'warrant')
  const files = readdirSync(store, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile())
  const stored = files.map((file) => readFileSync(join(file.parentPath, file.name), 'latin1'))
  expect([web.output, JSON.stringify(turn), ...stored].filter((text) => text.includes(TOKEN))).toEqual([])
})

test('a rate limit admits nothing, and the agent and the person are told why', async () => {
  const { web, project, response, session } = await boot()
  failure(403, 'API rate limit exceeded', { 'x-ratelimit-remaining': 0 })(response)
  const turn = await session.play([...toRunning(), write('src/new.js')])

  expect(turn.steps.at(-1).result).toMatch(/GOVERNANCE_DENY_NO_AUTHORITY.*rate limit/s)
  expect(project.has('src/new.js')).toBe(false)
  expect(web.output).toContain('rate limit')
  expect(github.requests.map(({ headers }) => headers.authorization)).toEqual([undefined])
})
