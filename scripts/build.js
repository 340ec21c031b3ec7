// Builds the addon, then writes the files that are generated from it.
//   --dev       use Cargo's dev profile, which compiles sooner
//   --no-types  the addon only, as an install needs
//   --check     write no generated file, and fail if one is stale
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { parseArgs } from 'node:util'
import { buildAddon } from './lib/addon.js'
import { root } from './lib/run.js'

const { values } = parseArgs({
  options: { dev: { type: 'boolean' }, 'no-types': { type: 'boolean' }, check: { type: 'boolean' } },
})

const typeDefDir = buildAddon(values.dev ? 'dev' : 'release')

if (!values['no-types']) {
  const { generatedFiles } = await import('./lib/generate.js')
  for await (const [name, content] of generatedFiles(typeDefDir)) {
    const path = join(root, name)
    if (existsSync(path) && readFileSync(path, 'utf8') === content) continue
    if (values.check) {
      console.error(`${name} is stale. Run \`npm run build\` and commit the result.`)
      process.exitCode = 1
    } else {
      writeFileSync(path, content)
    }
  }
}
