// The contract on the stand-in for the versions after 0.2.1, and what only they have.
import { contract } from '../contract/contract.js'
import { tool } from '../../harness/index.js'
import { insertRow } from '../support/hosts.js'
import { bookOf, denials, LIMITS, taskProject, toRunning } from '../support/tasks.js'
import { laterPackage } from './package.js'

const host = contract({
  plugin: laterPackage,
  patch: [insertRow('later-tools', new URL('./context.js', import.meta.url))],
})

const patch = (...lines) => tool('apply_patch', { input: ['*** Begin Patch', ...lines, '*** End Patch'].join('\n') })
const adding = (path) => patch(`*** Add File: ${path}`, '+text')

test("a patch's files count for risk", async () => {
  const { cards, steps } = await (await host.web.session()).play([adding('a.txt'), adding('.git/hooks/pre-commit')])

  expect(cards).toMatchObject([{ callId: steps[1].id }])
  expect(steps.map(({ result }) => result === 'Applied.')).toEqual([true, false])
})

test("a patch's files count for a task, and a malformed one is a violation", async () => {
  const project = taskProject(host.dsh)
  bookOf(host.dsh, project).start({ ...LIMITS, source: 'cli' })
  const moving = patch('*** Update File: src/index.js', '*** Move to: index.js', '@@', '+text')
  const calls = [...toRunning(), adding('src/a.js'), moving, patch('*** Rename File: src/index.js')]
  const turn = await (await host.web.session({ project })).play(calls)

  expect(denials(turn).slice(2)).toEqual([null, 'OUT_OF_SCOPE', expect.any(String)])
})

test('under a task, cordis_inspect runs at any time and enter_worktree never', async () => {
  const project = taskProject(host.dsh)
  bookOf(host.dsh, project).start({ ...LIMITS, source: 'cli' })
  const calls = [tool('cordis_inspect', {}), ...toRunning(), tool('enter_worktree', { path: '../other' })]
  const turn = await (await host.web.session({ project })).play(calls)

  expect(denials(turn)).toEqual([null, null, null, 'OUT_OF_SCOPE'])
})
