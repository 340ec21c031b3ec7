import { chmodSync, cpSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { addonPath } from '../../npm/native/load.js'
import { escalated, Scratch, writeFiles } from '../../harness/index.js'
import { repository } from '../../harness/pinned.js'
import { addProfile, LATER_DSH } from '../support/homes.js'
import { hostPerTest } from '../support/hosts.js'
import { run, usersNode } from '../support/package.js'
import { routineWork } from '../support/work.js'

const PATCH = 'profiles/web/cordis.patch.yml'
const GITHUB_ROW = 'dsh-warrant/github-issue-authority-service'
const SETTINGS = 'permission:\n  defaultPreset: sandboxed-auto\n'
const THEIR_TABLE = '- id: permission\n  config:\n    presets:\n      theirs: { sandbox: read-only, approval: ask }\n'

const scratch = new Scratch()
const newDsh = hostPerTest()
afterAll(() => scratch.remove())

let homes = 0

/** A DSH home whose web profile has this checkout, and then these bundles, given as their patches. */
function home(files = {}, bundles = {}, copy = repository) {
  const folder = join(scratch.root, `dsh-${++homes}`)
  addProfile(folder, 'web', { copy, bundles })
  writeFiles(folder, { 'settings.yaml': SETTINGS, ...files })
  return folder
}

const doctor = (DSH_HOME, args = [], copy = repository) =>
  run(usersNode, [join(copy, 'npm/cli/bin.js'), 'doctor', ...args], { cwd: scratch.home, env: { ...scratch.env, DSH_HOME } })

/** What is not ok, having checked that each has a fix and that the status agrees. */
function findings(folder, copy) {
  const { status, stdout, stderr } = doctor(folder, ['--json'], copy)
  expect(stderr).toBe('')
  const report = JSON.parse(stdout)
  const found = report.findings.filter(({ level }) => level !== 'ok')
  const isWell = found.every(({ level }) => level === 'warning')
  expect([status, report.ok, found.filter(({ fix }) => !fix)]).toEqual([isWell ? 0 : 1, isWell, []])
  return found
}

const said = (found) => found.map(({ level, code, message, fix }) => `${level} ${code}: ${message} ${fix}`)

test('a sound install has no finding, and nothing is written', () => {
  const folder = home({ 'warrant/rules.toml': '[[rule]]\nid = "a"\neffect = "deny"\ncommand = ["make"]\nwhy = "no"\n' })
  const { status, stdout } = doctor(folder)

  expect(stdout).toMatch(/^addon\n {2}ok .*\nstore\n.*\nrules\n.*has 1 rule\.\nprofile web\n.*\n\n0 problems, 0 warnings\.\n$/s)
  expect([status, readdirSync(join(folder, 'warrant'))]).toEqual([0, ['rules.toml']])
})

test.each([
  ['- id: auto-approve\n  name: dsh-auto-approve\n', /^problem old-name: .*`dsh-warrant\/auto-approve`/],
  ['- insert: [{ id: turn-approval, name: dsh-turn-approval }]', /^problem old-insert: .*`- id: turn-approval`/],
  ['- insert: [{ id: gh, name: dsh-governed-workflow/github-issue-authority-service }]', /old-insert: .*`dsh-warrant\/github-/],
  ['- insert: [{ id: warrant, name: dsh-warrant }]', /^problem duplicate-row: Your patch/],
  ['- insert: [{ id: gh, name: dsh-warrant/github }]', /^problem no-such-row/],
  ['- { id: warrant, disabled: true }', /^problem root-off/],
  ['- { id: turn-approval, disabled: true }', /^warning row-off/],
  ['- { id: warrant, config: { askTimeout: 5 } }', /^problem bad-config: .*askTimeout\b/],
  ['- { id: auto-approve, config: { timeoutMs: soon } }', /^problem bad-config: .*timeoutMs/],
  ["- { id: auto-approve, config: { extraDangerPatterns: ['('] } }", /^problem bad-config: .*extraDangerPatterns/],
  ["- { id: hook-dsh-workspace-approve, config: { protect: ['../other'] } }", /^problem bad-config: .*protect\[0\]/],
  ['- { id: governed-workflow, config: { authority: { taskId: 7 } } }', /^problem bad-config: .*authority: /],
  [`- insert: [{ id: gh, name: ${GITHUB_ROW}, config: { repository: a, issueNumber: 1 } }]`, /^problem bad-config: .*repository/],
  ['- { id: auto-approve, config: { presetName: auto } }', /^warning old-preset-name/],
  ['- { id: auto-approve, config: { presetName: typo } }', /^problem tier-unknown: .*`typo`/],
  ['- { id: agent-loop, inject: [mine] }', /^problem agents-do-not-wait: .*\[mine, warrantReady, warrantTasksReady\]/],
  ['- { id: permission, disabled: true }', /^problem presets-off/],
  [THEIR_TABLE, /^problem table-replaced: Your patch/],
  ['# Nothing yet.\n', /^problem unreadable: .*`\[\]`/],
  ['# Mine.\n[]\n- id: a\n', /^problem unreadable: .*Delete the line `\[\]`/],
  ['- id: a\n  config: !mine b\n', /^problem unreadable: .*line 2/],
  ['- id: a\n- insert: { id: b }\n', /^problem unreadable: .*entry 2/],
  ['- id: a\n  config: [hunter2\n- id: b\n', /^problem unreadable: (?!.*hunter2).*line 3/],
  [Buffer.from('\ufeff[]\n', 'utf16le'), /^problem unreadable: .*UTF-8/],
])('the patch %j', (patch, expected) => {
  const folder = home({ [PATCH]: patch })
  const found = findings(folder)

  expect(said(found)).toEqual([expect.stringMatching(expected)])
  expect(found[0]).toMatchObject({ check: 'profile web', file: join(folder, PATCH) })
})

test.each([
  ['an old plugin', {}, { 'dsh-turn-approval': '- insert: [{ id: turn-approval, name: dsh-turn-approval }]' }, /old-plugin: .*remove dsh-turn-approval`/],
  ["another bundle's table", {}, { theirs: THEIR_TABLE }, /table-replaced: The bundle theirs/],
  ['a bundle that is gone', {}, { gone: null }, /bundle-missing: .*--profile web install`/],
  ["the home's own patch", { 'cordis.patch.yml': '- { id: warrant, disabled: true }' }, {}, /root-off/],
  ['an old default', { 'settings.yaml': 'permission: { defaultPreset: auto }' }, {}, /^problem old-default: .*sandboxed-auto/],
  ['a pasted space', { 'settings.yaml': 'permission:\n  defaultPreset:\u00a0auto' }, {}, /^problem .*plain space/],
  ['no default', { 'settings.yaml': '' }, {}, /^warning default-other/],
  ['a profile without the plugin', { 'profiles/headless/package.json': '{}' }, {}, /^warning not-installed/],
  ['a manifest that is cut short', { 'profiles/headless/package.json': '{' }, {}, /^problem unreadable/],
  ['a file that is no store', { 'warrant/warrant.db': 'Some text. '.repeat(50) }, {}, /^problem store-unreadable/],
  ['broken rules', { 'warrant/rules.toml': '\n[[rule]]\nid = \n' }, {}, /^problem rules: line 3/],
])('%s', (_, files, bundles, expected) => {
  const found = findings(home(files, bundles)).filter(({ code }) => code !== 'store-shared')

  expect(said(found)).toEqual([expect.stringMatching(expected)])
})

describe('on a DSH that imports settings.yaml', () => {
  const preset = '{ sandbox: workspace-write, approval: ask }'
  const patched = (name) => `- { id: permission, config: { defaultPreset: ${name}, presets: { a: ${preset}, sandboxed-auto: ${preset} } } }`
  const imported = { 'settings.yaml': '', 'settings.yaml.imported': SETTINGS }
  const bare = (patch) => ({ 'profiles/bare/package.json': '{}', 'profiles/bare/cordis.patch.yml': patch })

  test.each([
    ['the file before the import', {}, []],
    ['a profile that missed the import', imported, []],
    ['a default that was chosen since', { ...imported, [PATCH]: patched('a') }, [/^warning default-other: .*but in `a`/]],
    ['a patch that disagrees', { [PATCH]: patched('a') }, [/^warning default-disputed/]],
    ['a misspelt default', { 'settings.yaml': 'permission: { defaultPreset: b }' }, [/^problem .*no session can start/]],
    ['a table that outlived the plugin', { ...imported, ...bare(patched('a')) }, [/^problem leftover-preset/]],
    ['a default that outlived it', { ...imported, ...bare('- { id: permission, config: { defaultPreset: sandboxed-auto } }') }, [/^problem leftover-default/]],
    ['a row that outlived it', { ...imported, ...bare(`- insert: [{ id: gh, name: ${GITHUB_ROW} }]`) }, [/^problem leftover-row/]],
    ['a profile without it that may import the file', bare('[]'), [/^problem leftover-default: If this profile starts first/]],
  ])('%s', (_, files, expected) => {
    const found = findings(home({ ...LATER_DSH, ...files })).filter(({ code }) => code !== 'not-installed')

    expect(said(found)).toEqual(expected.map((pattern) => expect.stringMatching(pattern)))
  })
})

test("files from Notepad, `!!js` and a later host's default are read", () => {
  const table = 'presets: { sandboxed-auto: { sandbox: workspace-write, approval: ask } }'
  const patch = [
    '\ufeff- id: auto-approve',
    '  disabled: !!js process.env.OFF',
    '  config: { timeoutMs: !!js "5 * 1000" }',
    `- { id: permission, config: { defaultPreset: sandboxed-auto, ${table} } }`,
  ]

  expect(findings(home({ [PATCH]: patch.join('\r\n'), 'settings.yaml': '\ufeffother: 1\r\n' }))).toEqual([])
})

test('a folder that DSH has never used is named, and a name stays text', () => {
  expect(findings(join(scratch.root, 'nowhere'))).toMatchObject([{ code: 'no-profile' }])
  expect(doctor(home({ 'settings.yaml': 'permission: { defaultPreset: "\\e[2J" }' })).stdout).toContain('`<U+001B>[2J`')
})

test.each([' ', '~/.dsh'])('DSH_HOME=%j is read as DSH reads it', (value) => {
  expect(JSON.parse(doctor(value, ['--json']).stdout).dshHome).toBe(scratch.dshHome)
})

test('a copy whose addon is missing or damaged still checks the profiles, and is found from another copy', () => {
  const copy = join(scratch.root, 'copy')
  const filter = (path) => !path.endsWith('.node')
  for (const part of ['npm', 'package.json', 'cordis.patch.yml']) {
    cpSync(join(repository, part), join(copy, part), { recursive: true, filter })
  }
  symlinkSync(join(repository, 'node_modules'), join(copy, 'node_modules'))
  const folder = home({ 'settings.yaml': 'permission: { defaultPreset: auto }' }, {}, copy)
  const codes = (from) => findings(folder, from).map(({ check, code }) => `${check}: ${code}`)

  expect(codes(copy)).toEqual(['addon: addon', 'sandbox: not-checked', 'store: not-checked', 'rules: not-checked', 'profile web: old-default'])
  writeFileSync(join(copy, 'npm/native', basename(addonPath)), 'Not a library.')
  expect(codes(repository)).toEqual(['profile web: addon', 'profile web: old-default'])
})

test('on a real profile that does not start, the fix makes it start', async () => {
  const dsh = newDsh()
  const { dshHome } = dsh.scratch
  await dsh.addCheckout('headless')
  const project = dsh.scratch.project()
  const calls = [escalated(routineWork(project).call)]
  dsh.patch('headless', [{ insert: [{ id: 'auto-approve', name: 'dsh-auto-approve' }] }])

  await expect(dsh.headless(project, calls)).rejects.toThrow('status 1')
  expect(findings(dshHome)).toMatchObject([{ code: 'old-insert' }])

  dsh.patch('headless', [{ id: 'auto-approve', config: {} }])
  await dsh.headless(project, calls)
  expect(doctor(dshHome).stdout).toMatch(/It holds 1 record, and the chain is whole.*0 problems, 0 warnings/s)

  chmodSync(join(dshHome, 'warrant/warrant.db'), 0o644)
  expect(findings(dshHome)).toMatchObject([{ code: 'store-shared' }])
})
