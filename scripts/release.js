// `npm run release`: the package with an addon for every platform, as a tarball in dist/ and on the branch `prebuilt`.
// It pushes nothing.
//   --addons <folder>  package the addons that are there, and build none
import { join, resolve } from 'node:path'
import { parseArgs } from 'node:util'
import { fail, outputOf, root } from './lib/run.js'
import { commitPrebuilt } from './release/branch.js'
import { buildAddons } from './release/cross.js'
import { pack, stage } from './release/package.js'

const { values } = parseArgs({ options: { addons: { type: 'string' } } })

if (outputOf('git', ['status', '--porcelain', '--untracked-files=no']) !== '') {
  fail('Commit your changes first: a release names the commit that it was built from.')
}

const dist = join(root, 'dist')
const addons = resolve(values.addons ?? join(dist, 'addons'))
if (values.addons === undefined) buildAddons(addons)

const staged = join(dist, 'package')
stage(staged, addons)
const { version, filename, files } = pack(staged, dist)
const commit = commitPrebuilt(staged, files, version)

console.log(`tarball:  ${join(dist, filename)}\nprebuilt: ${commit}`)
