// What `setup` does to files. dsh/setup.test.js shows that each DSH agrees.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { chmodSync, existsSync, lstatSync, mkdirSync, readFileSync, readlinkSync, renameSync, rmSync, symlinkSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { Expression, readPatches, readSettings } from '../../npm/cli/doctor/files.js'
import { Scratch, writeFiles } from '../../harness/index.js'
import { repository } from '../../harness/pinned.js'
import { addProfile, EMPTY_PATCH, LATER_DSH } from '../support/homes.js'
import { run, usersNode } from '../support/package.js'

const BIN = join(repository, 'npm/cli/bin.js')
const AUTO = 'sandboxed-auto'
const PATCH = 'profiles/web/cordis.patch.yml'
const OTHER_PATCH = 'profiles/headless/cordis.patch.yml'
const TABLE = readPatches(join(repository, 'cordis.patch.yml')).find(({ id }) => id === 'permission').config.presets
const USUAL = '      mine:\n        sandbox: workspace-write\n        approval: ask\n'
const THEIR_ROW = `- id: permission\n  config:\n    presets:\n${USUAL}`

let scratch, link
beforeEach(() => {
  scratch = new Scratch()
  link = join(scratch.home, '.local/bin/dsh-warrant')
  scratch.env.PATH += delimiter + join(scratch.home, '.local/bin')
})
afterEach(() => scratch.remove())

const at = (name) => join(scratch.dshHome, name)
const text = (name) => (existsSync(at(name)) ? readFileSync(at(name), 'utf8') : undefined)
const permission = (name = PATCH) => readPatches(at(name)).findLast(({ id }) => id === 'permission')?.config
const setup = (...args) => run(usersNode, [BIN, 'setup', ...args], { cwd: scratch.home, env: scratch.env })

function given(files, profiles = { web: {} }) {
  for (const [name, options] of Object.entries(profiles)) addProfile(scratch.dshHome, name, options)
  writeFiles(scratch.dshHome, files)
}

function succeeds(...args) {
  const result = setup(...args, '--yes')
  expect(result).toEqual({ status: 0, stdout: expect.any(String), stderr: '' })
  return result.stdout
}

test('where DSH reads settings.yaml, the default goes there, and the command works for a headless-only user', () => {
  given({}, { headless: {} })

  expect(succeeds()).toMatch(/settings\.yaml\n +\+ permission:.*New sessions start in the Auto tier.*0 problems, 0 warn/s)
  expect([text('settings.yaml'), text(OTHER_PATCH)]).toEqual([`permission:\n  defaultPreset: ${AUTO}\n`, EMPTY_PATCH])
  expect(run('dsh-warrant', ['check', 'pwd'], { env: scratch.env }).status).toBe(0)
  expect(succeeds()).toMatch(/^There is nothing to change/)

  expect(succeeds('--remove')).toContain('`dsh plugin --profile headless remove dsh-warrant`')
  expect([text('settings.yaml'), lstatSync(link, { throwIfNoEntry: false })]).toEqual([undefined, undefined])
})

test('where DSH imports settings.yaml, each profile with the plugin gets the whole table', () => {
  given({ ...LATER_DSH, 'settings.yaml': `permission:\n  defaultPreset: ${AUTO}\nother: 1\n` }, { web: {}, headless: {}, bare: { copy: null } })
  succeeds()

  expect([permission(), permission(OTHER_PATCH)]).toEqual(Array(2).fill({ presets: TABLE, defaultPreset: AUTO }))
  expect([text('settings.yaml'), text('profiles/bare/cordis.patch.yml')]).toEqual(['other: 1\n', EMPTY_PATCH])
  expect(succeeds()).toMatch(/^There is nothing to change/)
})

test.each([
  ["DSH's own", EMPTY_PATCH],
  ['rows and comments', "# Mine\n\n# Slow link\n- id: auto-approve # here\n  config:\n    extraDangerPatterns: ['\\bprod\\b']\n"],
  ['from Notepad', '\ufeff# 备注\r\n- id: a\r\n  config: { big: 12345678901234567890 }\r\n'],
  ['`!!js`', `- id: a\n  disabled: !!js process.env.A === '1'\n  config:\n    b: !!js "c ? 1 : 2"\n    d: !!js |\n      1 +\n      2\n`],
  ['their own presets', `${THEIR_ROW}- id: b\n`],
  ['their own default', `${THEIR_ROW}    defaultPreset: mine # for now\n`],
  ['a skipped row', '- id: permission\n  name: other\n  config: {}\n'],
])('a patch comes back byte for byte: %s', (_, patch) => {
  given({ ...LATER_DSH, [PATCH]: patch })
  const others = () => readPatches(at(PATCH)).filter(({ id }) => id !== 'permission')
  const [rows, presets] = [others(), permission()?.presets]
  succeeds()

  expect(permission()).toMatchObject({ presets: { ...presets, [AUTO]: TABLE[AUTO] }, defaultPreset: AUTO })
  expect(others()).toEqual(rows)
  for (const comment of patch.match(/#.*/g) ?? []) expect(text(PATCH)).toContain(comment)
  succeeds('--remove')
  expect([text(PATCH), text('warrant/setup.json')]).toEqual([patch, undefined])
})

test.each([
  ['# Mine\nllm:\n  key: hunter2\n', {}],
  ['\ufeffpermission:\r\n  defaultPreset: read-only # careful\r\n', {}],
  ['llm:\n  key: hunter2\npermission:\n  defaultPreset: read-only\n', LATER_DSH],
])('the settings %j come back byte for byte, and no other line is shown', (settings, host) => {
  given({ ...host, 'settings.yaml': settings })

  expect(succeeds()).toMatch(/^(?!.*hunter2).*New sessions start in the Auto tier/s)
  succeeds('--remove')
  expect(text('settings.yaml')).toBe(settings)
})

test.each(['', '# Only a comment\n', '{}\n', 'permission:\n', 'permission: # later\n', '---\n'])('the settings %j are filled in', (settings) => {
  given({ 'settings.yaml': settings })
  succeeds()

  expect(readSettings(at('settings.yaml'))).toEqual({ permission: { defaultPreset: AUTO } })
  expect(text('settings.yaml')).toContain(/#.*/.exec(settings)?.[0] ?? 'permission')
})

test('a default that no table has is replaced, and not put back', () => {
  given({ ...LATER_DSH, 'settings.yaml': 'permission:\n  defaultPreset: auto\nother: 1\n' })
  succeeds()
  succeeds('--remove')

  expect(text('settings.yaml')).toBe('other: 1\n')
})

test("another bundle's presets are kept, with their `!!js` values", () => {
  given({}, { web: { bundles: { theirs: `${THEIR_ROW}        name: !!js "process.env.A ? 'a' : 'b'"\n` } } })
  succeeds()

  expect(Object.keys(permission().presets)).toEqual(['mine', AUTO])
  expect(permission().presets.mine.name).toStrictEqual(new Expression("process.env.A ? 'a' : 'b'"))
  succeeds('--remove')
  expect(text(PATCH)).toBe(EMPTY_PATCH)
})

test('a patch that sets only the default gets its table, and `presetName` is followed', () => {
  const renamed = `${THEIR_ROW}- id: auto-approve\n  config: { presetName: mine }\n`
  given({ [PATCH]: `- { id: permission, config: { defaultPreset: ${AUTO} } }\n`, [OTHER_PATCH]: renamed }, { web: {}, headless: {} })
  succeeds()

  expect([permission(), permission(OTHER_PATCH).defaultPreset]).toEqual([{ presets: TABLE, defaultPreset: AUTO }, 'mine'])
  succeeds('--remove')
  expect([text(PATCH), text(OTHER_PATCH)]).toEqual(['[]\n', renamed])
})

describe('a table that outlives the plugin', () => {
  const copied = (config) => JSON.stringify([{ id: 'permission', name: '@deepseek-ai/dsh-permission-presets', config }])

  test('goes with --remove, and so does the default that DSH imported', () => {
    const imported = `permission:\n  defaultPreset: ${AUTO}\nother: 1\n`
    given({ [PATCH]: copied({ presets: TABLE, defaultPreset: AUTO }), 'settings.yaml.imported': imported }, { web: { copy: null } })
    succeeds('--remove')

    expect([text(PATCH), text('settings.yaml.imported')]).toEqual(['[]\n', 'other: 1\n'])
  })

  test('goes with a plain setup too, while other profiles keep Auto and a chosen default stays', () => {
    given({ ...LATER_DSH, [OTHER_PATCH]: copied({ presets: TABLE, defaultPreset: 'read-only' }) }, { web: {}, headless: { copy: null } })
    succeeds()

    expect(permission().defaultPreset).toBe(AUTO)
    expect(permission(OTHER_PATCH).defaultPreset).toBe('read-only')
    expect(Object.keys(permission(OTHER_PATCH).presets)).toEqual(['read-only', 'workspace-write', 'danger-full-access'])
  })

  test('leaves DSH a preset to start in', () => {
    given({ [PATCH]: copied({ presets: { [AUTO]: TABLE[AUTO], 'read-only': TABLE['read-only'] }, defaultPreset: AUTO }) })
    succeeds('--remove')

    expect(permission()).toEqual({ presets: { 'read-only': TABLE['read-only'], 'workspace-write': TABLE['workspace-write'] } })
  })
})

test.each([
  ['- id: permission\n  config: !!js ({})\n', /not written out/],
  ['[]\n- id: a\n', /Delete the line `\[\]`/],
  [Buffer.from('# \xb1\xb8\xd7\xa2\n[]\n', 'latin1'), /not UTF-8/],
])('the patch %j is left alone, with the cause, and the other profile is set up', (patch, cause) => {
  given({ ...LATER_DSH, [PATCH]: patch }, { web: {}, headless: {} })

  expect(setup('--yes')).toMatchObject({ status: 1, stdout: expect.stringMatching(cause) })
  expect(readFileSync(at(PATCH)).equals(Buffer.from(patch))).toBe(true)
  expect(permission(OTHER_PATCH).defaultPreset).toBe(AUTO)
})

test("the home's own patch is edited only if every profile has the plugin", () => {
  given({ 'cordis.patch.yml': THEIR_ROW }, { web: {}, headless: {}, bare: { copy: null } })
  expect([setup('--yes').status, text('cordis.patch.yml')]).toEqual([1, THEIR_ROW])

  rmSync(at('profiles/bare'), { recursive: true })
  succeeds()
  expect([permission('cordis.patch.yml').defaultPreset, text(PATCH)]).toEqual([AUTO, EMPTY_PATCH])
})

test('a file that is a link stays one, and keeps its mode', () => {
  given({ 'settings.yaml': 'a: 1\n' })
  const real = join(scratch.home, 'dotfile')
  renameSync(at('settings.yaml'), real)
  chmodSync(real, 0o640)
  symlinkSync(real, at('settings.yaml'))
  succeeds()

  expect([readFileSync(real, 'utf8'), lstatSync(real).mode & 0o777]).toEqual([expect.stringContaining(AUTO), 0o640])
})

test("a dangling link is mended, another's file is left, and a folder that is not on the PATH is named", () => {
  given({}, { headless: {} })
  mkdirSync(join(link, '..'), { recursive: true })
  symlinkSync(at('profiles/web/node_modules/.bin/dsh-warrant'), link)
  succeeds()
  expect(readlinkSync(link)).toBe(at('profiles/headless/node_modules/dsh-warrant/npm/cli/bin.js'))

  rmSync(link)
  writeFiles(scratch.home, { '.local/bin/dsh-warrant': 'Mine.' })
  scratch.env.PATH = '/usr/bin'
  expect(succeeds()).toMatch(/is there already.*is not on your PATH/s)
  succeeds('--remove')
  expect(readFileSync(link, 'utf8')).toBe('Mine.')
})

// Only the platform's name is stood in for, so this shows the file's text and not that cmd runs it.
test('on Windows the command is a batch file, which names no home folder', () => {
  given({})
  const script = `Object.defineProperty(process, 'platform', { value: 'win32' })
    const { plan } = await import(process.argv[1])
    const changes = plan(process.env.DSH_HOME, process.argv[2] === 'remove').flatMap((step) => step.changes)
    changes.forEach((change) => change.apply())
    console.log(changes.length)`
  const planned = (action) =>
    run(usersNode, ['--input-type=module', '--eval', script, join(BIN, '../setup/plan.js'), action], { env: scratch.env }).stdout

  expect([planned('add'), planned('add')]).toEqual(['2\n', '0\n'])
  expect(readFileSync(`${link}.cmd`, 'utf8')).toBe('@node "%~dp0../../.dsh/profiles/web/node_modules/dsh-warrant/npm/cli/bin.js" %*\r\n')
  expect([planned('remove'), existsSync(`${link}.cmd`)]).toEqual(['2\n', false])
})

test.each([
  ['no terminal and no --yes', [], {}, /add --yes/],
  ["an agent's shell", ['--yes'], { DSH_SESSION_ID: 'a' }, /only a person/],
])('with %s, nothing changes', (_, args, env, cause) => {
  given({})
  Object.assign(scratch.env, env)

  expect(setup(...args)).toMatchObject({ status: 1, stderr: expect.stringMatching(cause) })
  expect([text('settings.yaml'), existsSync(link)]).toEqual([undefined, false])
})

test('with no profile that has the plugin, it says so', () => {
  expect(setup('--yes')).toMatchObject({ status: 1, stdout: expect.stringContaining('No profile in') })
  expect(existsSync(scratch.dshHome)).toBe(false)
})

// util-linux's `script` gives the command a terminal.
const onLinux = process.platform === 'linux' ? describe : describe.skip
onLinux('on a terminal', () => {
  async function answer(...answers) {
    const env = { ...scratch.env, NODE: usersNode, BIN }
    const child = spawn('script', ['--quiet', '--return', '--command', '"$NODE" "$BIN" setup', '/dev/null'], { env })
    child.stdout.on('data', (data) => String(data).includes('[y/N]') && child.stdin.write(answers.shift()()))
    return (await once(child, 'close'))[0]
  }

  test('each step is asked about, and Enter means no', async () => {
    given({})

    expect(await answer(() => '\n', () => 'y\n')).toBe(1)
    expect([text('settings.yaml'), existsSync(link)]).toEqual([undefined, true])
  })

  test('a file that changes while the question waits is not overwritten', async () => {
    given({})

    expect(await answer(() => (writeFiles(scratch.dshHome, { 'settings.yaml': 'a: 1\n' }), 'y\n'))).toBe(1)
    expect(text('settings.yaml')).toBe('a: 1\n')
  })
})
