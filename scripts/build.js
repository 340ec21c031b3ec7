// Builds the addon, then writes the files that are generated from it.
//   --profile   Cargo's: `dev` compiles soonest, `release` is the default, and `dist` is what gets published
//   --no-types  the addon only, as an install needs
//   --check     write no generated file, and fail if one is stale
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { parseArgs } from 'node:util'
import { buildAddon } from './lib/addon.js'
import { root } from './lib/run.js'

const { values } = parseArgs({
  options: {
    profile: { type: 'string', default: 'release' },
    'no-types': { type: 'boolean' },
    check: { type: 'boolean' },
  },
})

const typeDefDir = buildAddon(values.profile)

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
