import { Scratch } from '../../harness/index.js'
import { Engine } from '../../npm/native/index.js'

const scratch = new Scratch()
afterAll(() => scratch.remove())

test("one session's snapshot and survey do not keep another session's call from being judged", async () => {
  const engine = new Engine(scratch.home, scratch.dshHome)
  engine.configureSnapshots({})
  const workspace = scratch.project().path
  const session = (id) => ({ id, root: id, workspace, child: false, hostAuto: false, fullAccess: false, canAsk: true })
  const call = (execution) => ({ execution, id: 'call', tool: 'bash', arguments: { command: 'touch a' }, parameters: ['workdir'] })
  engine.guard(call(1), session('a'))

  const running = [engine.snapshot(1, 'before', session('a')).run(), engine.survey(session('a')).run()]

  expect(engine.screen(call(2), session('b'))).toEqual({ kind: 'pass' })
  await Promise.all(running)
})
