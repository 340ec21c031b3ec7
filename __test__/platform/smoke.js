// Tries the parts of an installed package that differ by platform: threads, C libraries, paths and the disk.
// It needs only Node and starts no process, so it runs under an emulator too. No command is run.
//   node smoke.js <the package's folder>
import assert from 'node:assert/strict'
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'

const inPackage = (file) => import(pathToFileURL(join(process.argv[2], file)))
const { addonPath } = await inPackage('npm/native/load.js')
const { Policy } = await inPackage('npm/policy.js')
const { TaskBook } = await inPackage('npm/native/index.js')

const home = realpathSync.native(mkdtempSync(join(tmpdir(), 'dsh-warrant-')))
const workspace = join(home, 'project')
mkdirSync(workspace)

const policy = new Policy()
const rules = (tool, args) =>
  policy.assess({ tool, arguments: args }, { workspace, home }).reasons.map((reason) => reason.rule)

/** An emulator can miss the time limit while it translates code that it has not met. */
function expectRules(tool, args, expected) {
  let found = rules(tool, args)
  for (let tries = 0; tries < 20 && found.includes('limit.exceeded'); tries++) found = rules(tool, args)
  assert.deepEqual(found, expected, `${tool} ${JSON.stringify(args)} gave [${found}], not [${expected}]`)
}

expectRules('bash', { command: 'git status' }, [])
expectRules('bash', { command: 'rm -rf ~/Documents' }, ['delete.outside'])
expectRules('write', { file_path: join(workspace, 'notes.md'), content: '' }, [])

// PowerShell's parser is C.
expectRules('pwsh', { command: 'if ($true) { Remove-Item -Recurse ~/Documents }' }, ['delete.outside'])

// Long text is parsed on a thread.
expectRules('bash', { command: `echo ${'word '.repeat(300)}; rm -rf ~/Documents` }, ['delete.outside'])

writeFileSync(join(workspace, 'package.json'), '{ "scripts": { "test": "rm -rf ~/Documents" } }')
expectRules('bash', { command: 'npm test' }, ['delete.outside'])

assert.throws(() => new Policy({ relaxedRules: ['no.such-rule'] }), /relaxedRules\[0\]/)

const openBook = () => new TaskBook(join(home, '.dsh'), workspace)
openBook().start({ taskId: 'smoke', source: 'cli', protectedBranches: ['main'] })
assert.equal((await openBook().status()).authority.taskId, 'smoke')

// Windows cannot delete the store while it is open.
if (process.platform !== 'win32') rmSync(home, { recursive: true })
console.log(`${addonPath} works.`)
