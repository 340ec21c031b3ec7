import { dshHomeOfEnvironment as dshHome } from '../../host/process.js'
import { report } from '../output.js'
import { parse } from '../usage.js'

export const summary = 'List the open tasks of every folder'

const HELP = `Usage: dsh-warrant task list [options]

Lists each open task with its status and its folder, and those that the store has lost.

Options:
      --json              Print JSON
  -h, --help              Show this help
`

/** @param {string[]} args */
export async function run(args) {
  const { json } = parse(HELP, { args, options: { json: { type: 'boolean' } } }).values
  const { listTasks, openTasks } = await import('../../native/index.js')
  const tasks = listTasks(dshHome())
  const lost = openTasks(dshHome()).filter((task) => task.lost)

  const rows = [
    ...tasks.map(({ authority, status, workspace }) => ({ taskId: authority.taskId, status, workspace })),
    ...lost.map((task) => ({ ...task, status: 'lost' })),
  ]
  const [ids, statuses] = [widest(rows.map((row) => row.taskId)), widest(rows.map((row) => row.status))]
  const lines = rows.map(({ taskId, status, workspace }) => `${taskId.padEnd(ids)}  ${status.padEnd(statuses)}  ${workspace}`)
  return report(json, { tasks, lost }, lines.length > 0 ? lines : ['No task is open.'])
}

/** @param {string[]} texts */
const widest = (texts) => Math.max(0, ...texts.map((text) => text.length))
