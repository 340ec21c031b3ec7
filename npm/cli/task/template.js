import { Status } from '../status.js'
import { visibleJson } from '../text/visible.js'
import { parse } from '../usage.js'
import { LIMIT_HELP, LIMIT_OPTIONS, limitsOf, usageErrorOf } from './limits.js'

export const summary = 'Print an authority block for a GitHub Issue'

const HELP = `Usage: dsh-warrant task template [options]

Prints a block to paste into an Issue's body, outside any code fence. With no option, it is an example to edit.

Options:
${LIMIT_HELP}
  -h, --help              Show this help
`

const EXAMPLE = { base: 'main', branch: 'task/42', allow: ['src/**'], protect: ['main'] }

/** @param {string[]} args */
export async function run(args) {
  const { values } = parse(HELP, { args, options: LIMIT_OPTIONS })
  const limits = Object.entries(limitsOf(Object.keys(values).length > 0 ? values : EXAMPLE))
  // A `-->` in a value would end the block.
  const lines = limits.flatMap(([key, value]) =>
    value === undefined ? [] : `  "${key}": ${visibleJson(value).replaceAll('>', '\\u003e')}`,
  )
  const block = `<!-- dsh-governed-workflow-authority:v1\n{\n${lines.join(',\n')}\n}\n-->\n`

  const { parseV1AuthorityBlock } = await import('../../native/index.js')
  const result = parseV1AuthorityBlock(block)
  if (!result.ok) throw usageErrorOf(result.error)
  process.stdout.write(block)
  return Status.success
}
