// Builds the addon, then writes the files that are generated from it.
//   --dev       use Cargo's dev profile, which compiles sooner
//   --no-types  the addon only, as an install needs
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { parseArgs } from 'node:util'
import { buildAddon } from './lib/addon.js'
import { root } from './lib/run.js'

const { values } = parseArgs({ options: { dev: { type: 'boolean' }, 'no-types': { type: 'boolean' } } })

const typeDefDir = buildAddon(values.dev ? 'dev' : 'release')

if (!values['no-types']) {
  const { generateBinding } = await import('./lib/generate.js')
  for (const [path, content] of Object.entries(await generateBinding(typeDefDir))) {
    writeFileSync(join(root, path), content)
  }
}
