// The tarball as an ordinary npm dependency, outside the checkout.
import { execFileSync } from 'node:child_process'
import { readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { addonPath } from '../../npm/native/load.js'
import { Scratch, writeFiles } from '../../harness/index.js'
import { repository } from '../../harness/pinned.js'
import { cordisFolder } from '../support/cordis.js'
import { pack, run, usersNode } from '../support/package.js'

const scratch = new Scratch()
const app = join(scratch.home, 'app')
const installed = join(app, 'node_modules/dsh-warrant')

const USE_POLICY = `
  import { Policy } from 'dsh-warrant'
  const call = { tool: 'bash', arguments: { command: 'git push --force' } }
  const { risk } = new Policy().assess(call, { workspace: '/home/dev/project', home: '/home/dev' })
`

const node = (...args) => run(usersNode, args, { cwd: app, env: scratch.env })
const evaluate = (code) => node('--input-type=module', '--eval', code)
const cli = (...args) => node('node_modules/.bin/dsh-warrant', ...args)

beforeAll(() => {
  writeFiles(app, { 'package.json': '{ "type": "module" }' })
  execFileSync('npm', ['install', '--silent', '--prefer-offline', pack(scratch)], { cwd: app })
})
afterAll(() => scratch.remove())

test('Policy works with no DSH', () => {
  expect(readdirSync(join(app, 'node_modules/@deepseek-ai'))).not.toContainEqual(expect.stringMatching(/^(dsh|cordis)/))
  expect(evaluate(`${USE_POLICY}; console.log(risk)`)).toEqual({ status: 0, stdout: 'dangerous\n', stderr: '' })
})

test('the light entry has the same Policy', () => {
  const code = `import { Policy as Light } from 'dsh-warrant/policy'; ${USE_POLICY}; console.log(Light === Policy)`
  expect(evaluate(code)).toMatchObject({ status: 0, stdout: 'true\n' })
})

test('the check that each platform gets before a release passes', () => {
  expect(node(join(repository, '__test__/platform/smoke.js'), installed)).toMatchObject({ status: 0, stderr: '' })
})

test('the types compile in a strict project, and name exactly what is exported', () => {
  const exported = JSON.parse(evaluate("console.log(JSON.stringify(Object.keys(await import('dsh-warrant'))))").stdout)
  writeFiles(app, {
    'use.ts': `${USE_POLICY}
      risk satisfies 'routine' | 'unknown' | 'dangerous'
      import { Policy as Light } from 'dsh-warrant/policy'
      const standIn: Policy = { assess: (call, context) => new Light().assess(call, context) }
      // @ts-expect-error The context is required.
      new Policy().assess(call)
      const exported: Record<keyof typeof import('dsh-warrant'), 1> = { ${exported.map((name) => `${name}: 1`)} }
    `,
  })
  const tsc = join(repository, 'node_modules/typescript/bin/tsc')

  expect(node(tsc, '--strict', '--noEmit', '--module', 'nodenext', 'use.ts')).toMatchObject({ status: 0, stdout: '' })
})

test("a plugin's TypeScript can use every entry and service, on DSH's own cordis", () => {
  const { exports } = JSON.parse(readFileSync(join(installed, 'package.json'), 'utf8'))
  const entries = Object.keys(exports).filter((name) => !/\.(json|yml)$/.test(name))
  const names = (entry) => JSON.parse(evaluate(`console.log(JSON.stringify(Object.keys(await import('${entry}'))))`).stdout)
  const imports = entries.map((name, index) => {
    const entry = join('dsh-warrant', name)
    // The card is a script for DSH's page.
    const exported = name === './client' ? [] : names(entry)
    return `import * as entry${index} from '${entry}'
      ;({ ${exported.map((name) => `${name}: 1`)} }) satisfies Record<keyof typeof entry${index}, number>
      ${exported.includes('default') ? `ctx.plugin(entry${index}.default, {})` : ''}`
  })
  symlinkSync(cordisFolder, join(app, 'node_modules/@deepseek-ai/cordis'))
  writeFiles(app, {
    'plugin.ts': `import type { Context } from '@deepseek-ai/cordis'
      import { Policy, type Binding, type EvidenceRecord, type LifecycleState } from 'dsh-warrant'
      declare const ctx: Context
      ${imports.join('\n')}
      const session = { id: 'a', header: { cwd: '/project', version: 4 } }
      const state: LifecycleState = ctx.governance.snapshot(session).state
      const record: EvidenceRecord = ctx.governanceEvidence.recordLifecycleTransition(session, ctx.governance.apply('RUN'))
      const binding: Binding = ctx.workspaceApprove.bind({ path: 'a', fingerprint: 'b', version: 'c', constraints: ['d'] })
      const { rules } = new Policy(null, { rulesFile: 'a' }).assess({ tool: 'a', arguments: 1 }, { workspace: '/', home: '/' })
      rules?.effect satisfies 'allow' | 'ask' | 'deny' | undefined
      // @ts-expect-error There is no such action.
      ctx.governance.apply('FINISH')
      // @ts-expect-error The id may be unknown.
      ctx.workspaceApprove.binding('ap-1').decision
      // @ts-expect-error The records are frozen.
      ctx.governanceEvidence.project().pop()
    `,
  })
  const tsc = join(repository, 'node_modules/typescript/bin/tsc')

  expect(node(tsc, '--strict', '--noEmit', '--module', 'nodenext', 'plugin.ts')).toMatchObject({ status: 0, stdout: '' })
})

test('what the docs of 0.1.0 show, and the types that it exported, compile and run', () => {
  writeFiles(app, {
    'released.ts': `import { Policy, validateAuthority } from 'dsh-warrant'
      import type { AssessContext, Assessment, Authority, Effect, PolicyConfig, Reason, ToolCall } from 'dsh-warrant'
      import { GitHubIssueAuthorityProvider, parseV1AuthorityBlock } from 'dsh-warrant/github-issue-provider'
      const config: PolicyConfig = { relaxedRules: Object.freeze([]), dangerPatterns: null, model: null, timeoutMs: 1 }
      const authority: Authority = { taskId: 'a', source: 'config', protectedBranches: ['main'] as const }
      const call: ToolCall = { tool: 'bash', arguments: { command: 'git push --force origin main' } }
      const context: AssessContext = { workspace: '/home/dev/project', home: '/home/dev', temp: '/tmp', authority }
      const { risk, effects, reasons, violations }: Assessment = new Policy(config).assess(call, context)
      const [effect, reason]: [Effect, Reason] = [effects[0], reasons[0]]
      reason.risk satisfies 'unknown' | 'dangerous'
      effect.span satisfies { start: number; end: number } | undefined
      ;({ kind: 'read', target: 'a' }) satisfies Effect
      ;({ rule: 'a', risk: 'unknown', message: 'b', instead: 'c' }) satisfies Reason

      const checked = validateAuthority(authority)
      const block = parseV1AuthorityBlock('<!-- dsh-governed-workflow-authority:v1 { "baselineRef": "main" } -->')
      const provider = new GitHubIssueAuthorityProvider({ repository: 'OWNER/REPO', issueNumber: 42 })
      const fetched = await provider.resolve({ signal: AbortSignal.abort() })
      console.log(risk, effect.target, reason.rule, violations.length > 0, checked.ok && checked.snapshot.taskId)
      console.log(block.ok && block.policy.baselineRef, fetched.ok || fetched.error.code)
    `,
  })
  const tsc = join(repository, 'node_modules/typescript/bin/tsc')

  expect(node(tsc, '--strict', '--module', 'nodenext', 'released.ts')).toMatchObject({ status: 0, stdout: '' })
  expect(node('released.js').stdout).toBe('dangerous git git.force-push true a\nmain AUTHORITY_UNAVAILABLE\n')
})

// These break the installed copy, so they come last.
describe.each([
  ['an addon that does not load', (path) => writeFileSync(path, 'Not a library.')],
  ['no addon', (path) => rmSync(path)],
])('with %s', (_, breakAddon) => {
  const HOW_TO_BUILD = /install Rust and a C compiler, then run `npm install`/
  beforeAll(() => breakAddon(join(installed, 'npm/native', basename(addonPath))))

  test('an import says how to build it', () => {
    expect(evaluate(USE_POLICY)).toMatchObject({ status: 1, stderr: expect.stringMatching(HOW_TO_BUILD) })
  })

  test('check fails, and says how to build it in one line', () => {
    const { status, stdout, stderr } = cli('check', 'pwd')

    expect({ status, stdout }).toEqual({ status: 1, stdout: '' })
    expect(stderr.trimEnd().split('\n')).toEqual([expect.stringMatching(HOW_TO_BUILD)])
  })

  test.each([['--help'], ['--version'], ['check', '--help']].map((args) => [args]))('%j still works', (args) => {
    expect(cli(...args)).toEqual({ status: 0, stdout: expect.stringMatching(/\S/), stderr: '' })
  })
})
