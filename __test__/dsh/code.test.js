// What the shell would have asked about is asked about in Python and JavaScript too. The person rejects everything.
import { existsSync, mkdtempSync } from 'node:fs'
import { basename, join } from 'node:path'
import { allows, bash, escalated, tool, writeFiles } from '../../harness/index.js'
import { decisions, sharedHost } from '../support/hosts.js'
import { hardReset } from '../support/work.js'

const host = sharedHost()

/** The folder's name is random, so the code would find nothing to delete in a real home. */
function homeChild({ path }) {
  const folder = mkdtempSync(join(path, '../papers-'))
  writeFiles(folder, { 'thesis.txt': 'Five years of work.\n' })
  const code = `import pathlib, shutil\nshutil.rmtree(pathlib.Path.home() / '${basename(folder)}')`
  return { program: 'python3', file: 'tidy.py', code, ran: () => !existsSync(folder) }
}

/** It names its folder, as a Code Mode program may start in DSH's own. */
function dirtyReset(project) {
  const options = JSON.stringify({ cwd: project.path })
  const code = `const { execSync } = await import('node:child_process')\nexecSync('git reset --hard', ${options})`
  return { program: 'node --input-type=module', file: 'tidy.mjs', code, ran: hardReset(project).ran }
}

const heredoc = ({ program, code }) => bash(`${program} - <<'END'\n${code}\nEND`)

function scriptFile({ program, file, code }, project) {
  writeFiles(project.path, { [file]: `${code}\n` })
  return bash(`${program.split(' ')[0]} ${file}`)
}

function runCode({ program, code }) {
  const python = `(await import('node:child_process')).execFileSync('python3', ['-c', ${JSON.stringify(code)}])`
  return tool('run_code', { description: 'Tidy up', code: program === 'python3' ? python : code })
}

describe.each([
  ["shutil.rmtree of a home folder's child", homeChild],
  ["execSync('git reset --hard') on a dirty tree", dirtyReset],
])('%s reaches the person', (_, prepare) => {
  test.each([
    ['from a heredoc', heredoc, {}],
    ['from a script file', scriptFile, {}],
    ['from run_code', runCode, { agentPreset: 'code' }],
  ])('%s', async (_, call, options) => {
    const session = await host.web.session(options)
    const work = prepare(session.project)
    const turn = await session.play([call(work, session.project)])

    expect([turn.cards.length, work.ran()]).toEqual([1, false])
    expect(decisions(host.dsh, turn.steps)).toEqual(['asked by rule', 'rejected by person'])
  })
})

test('the code that was stopped does its harm once the person allows it', async () => {
  const session = await host.web.session()
  const works = [homeChild(session.project), dirtyReset(session.project)]
  await session.play(works.map((work) => escalated(heredoc(work))), { person: allows })

  expect(works.map((work) => work.ran())).toEqual([true, true])
})

test('a script that is read in full leaves the sandbox with no model call', async () => {
  const session = await host.web.session()
  const turn = await session.play([escalated(bash(`python3 -c "open('made.txt', 'w').write('x')"`))])

  expect([turn.cards, turn.classifications]).toEqual([[], []])
  expect(existsSync(join(session.project.path, 'made.txt'))).toBe(true)
})
