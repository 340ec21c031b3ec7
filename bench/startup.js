// The time to import the package and make one decision, each time in a new process. Node's own start is not counted.
import { execFileSync } from 'node:child_process'
import { quantiles, show } from './lib/figures.js'
import { inGitProject } from './lib/project.js'

const RUNS = 15

const SCRIPT = `
  const [entry, workspace, home] = process.argv.slice(1)
  const start = performance.now()
  const { Policy } = await import(entry)
  new Policy().assess({ tool: 'bash', arguments: { command: 'git status && npm test' } }, { workspace, home })
  const elapsed = performance.now() - start
  console.log(elapsed)`

await inGitProject(({ workspace, home }) => {
  for (const entry of ['dsh-warrant/policy', 'dsh-warrant']) {
    const args = ['--input-type=module', '--eval', SCRIPT, import.meta.resolve(entry), workspace, home]
    const times = Array.from({ length: RUNS }, () => Number(execFileSync(process.execPath, args)))
    show('start-up', `${quantiles(times).median.toFixed(1)} ms to import ${entry} and decide once`)
  }
})
