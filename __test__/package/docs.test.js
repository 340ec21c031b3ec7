// What the docs tell a user to type, or to expect.
import { chmodSync, existsSync, globSync, readFileSync } from 'node:fs'
import { delimiter, dirname, join } from 'node:path'
import * as exported from 'dsh-warrant'
import { readPatches } from '../../npm/cli/doctor/files.js'
import { Scratch, writeFiles } from '../../harness/index.js'
import { dshScript, pinnedNode, repository } from '../../harness/pinned.js'
import { EMPTY_PATCH } from '../support/homes.js'
import { run } from '../support/package.js'

const read = (file) => readFileSync(join(repository, file), 'utf8')
const blocks = (file, language) =>
  [...read(file).matchAll(new RegExp(`^( *)\`\`\`${language}\\n(.*?)^ *\`\`\``, 'gms'))].map(([, indent, text]) =>
    text.replaceAll(new RegExp(`^${indent}`, 'gm'), ''),
  )

const pages = globSync(['*.md', 'docs/**/*.md'], { cwd: repository })
const prose = (page) => read(page).replace(/^ *```.*?^ *```/gms, '')
const linksOf = (page) => prose(page).match(/(?<=\]\()(?![a-z]+:)[^)\s]+/g) ?? []

// As GitHub makes them: lower case, without punctuation, and with a hyphen for each space.
const anchorsOf = (page) =>
  prose(page)
    .match(/(?<=^#+ ).*/gm)
    .map((heading) => heading.toLowerCase().replace(/[^\p{L}\p{N}_ -]/gu, '').replaceAll(' ', '-'))

const scratch = new Scratch()
afterAll(() => scratch.remove())

test('every relative link leads to a file, and every anchor to a heading', () => {
  const links = pages.flatMap((page) => linksOf(page).map((link) => ({ page, link })))
  const broken = links.filter(({ page, link }) => {
    const [path, anchor] = link.split('#')
    const target = path ? join(dirname(page), path) : page
    return !existsSync(join(repository, target)) || (anchor !== undefined && !anchorsOf(target).includes(anchor))
  })

  expect(links.length).toBeGreaterThan(100)
  expect(broken).toEqual([])
})

test.each(['README.md', 'README.zh.md'])('%s links to every page of the manual', (readme) => {
  expect(linksOf(readme)).toEqual(expect.arrayContaining(globSync('docs/*.md', { cwd: repository })))
})

test("each patch in the docs says what to do with a new profile's `[]`, and can then be read", () => {
  const patches = pages.flatMap((page) => blocks(page, 'yaml')).filter((text) => /^- /m.test(text))

  expect(patches.length).toBeGreaterThan(4)
  for (const patch of patches) {
    expect(patch).toMatch(/^# .*`\[\]`, delete that line/)
    writeFiles(scratch.home, { 'patch.yml': EMPTY_PATCH.replace('[]\n', '') + patch })
    expect(readPatches(join(scratch.home, 'patch.yml'))).not.toEqual([])
  }
})

// A package that builds at once stands in for this one. install.test.js makes the real build.
test("the README's commands work as typed, in a clone with a space and Chinese in its path", () => {
  const manifest = { name: 'dsh-warrant', version: '1.0.0', bin: 'built.sh', scripts: { prepare: 'cp source.sh built.sh' } }
  const project = scratch.project({ 'package.json': JSON.stringify(manifest), 'source.sh': '#!/bin/sh\necho "ran $1"\n' })
  const clone = join(scratch.home, '我的 clone')
  project.git('clone', '--quiet', '.', clone)
  const bin = join(scratch.root, 'bin')
  writeFiles(bin, { dsh: '#!/bin/sh\nexec "$NODE" "$DSH" "$@"\n' })
  chmodSync(join(bin, 'dsh'), 0o755)
  const env = { ...scratch.env, PATH: bin + delimiter + scratch.env.PATH, NODE: pinnedNode, DSH: dshScript }

  expect(run('sh', ['-ec', blocks('README.md', 'sh')[0]], { cwd: clone, env })).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/ran setup\n$/),
  })
})

test('both READMEs and the install page give the same commands', () => {
  const [commands] = blocks('README.md', 'sh')

  expect(blocks('README.zh.md', 'sh')[0]).toBe(commands)
  for (const line of commands.split('\n')) expect(read('docs/install.md')).toContain(line)
})

test('the exports that the moving page calls kept are there, and those that it calls gone are not', () => {
  const [kept, gone] = read('docs/moving.md').split(/^#+ Exports$/m)[1].split(/^## /m)[0].split('The others are not')
  const names = (text) => text.match(/(?<=`)\w+(?=`)/g)
  const firstCells = gone.match(/^\|[^|]*/gm).join('')

  expect([...names(kept), 'Policy', 'default'].sort()).toEqual(Object.keys(exported).sort())
  expect(names(firstCells).filter((name) => name in exported)).toEqual([])
})

test('the least Node is the same everywhere, and has `AbortSignal.any`', () => {
  const least = JSON.parse(read('package.json')).engines.node.replace('>=', '')

  expect(least.localeCompare('20.3', 'en', { numeric: true })).toBeGreaterThanOrEqual(0)
  for (const page of ['README.md', 'README.zh.md', 'docs/install.md', 'docs/cli.md', 'docs/development.md']) {
    expect(read(page)).toContain(`Node ${least} `)
  }
})
