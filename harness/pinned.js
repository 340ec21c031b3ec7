// Where the pinned versions of DSH, Node and pnpm are, once `npm start` or `npm test` has installed them.
import { homedir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'

export const repository = fileURLToPath(new URL('..', import.meta.url))
export const hostFolder = join(repository, 'harness/hosts')
export const toolsFolder = join(hostFolder, 'tools')
export const toolsBin = join(toolsFolder, 'node_modules/.bin')
export const pinnedNode = join(toolsBin, 'node')

const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'dsh-warrant')

/** DSH 0.2.1. It is not kept in the clone, which may lie under `/tmp`: its sandbox hides that folder from it. */
export const wheelFolder = join(cache, 'dsh-0.2.1rc2')

/** Its `bin` holds bwrap, if the machine had none. */
export const bwrapFolder = join(cache, 'bwrap')

/** Its `bin` holds ruff and pytest, which run with the folder on `PYTHONPATH`. Rename it when their pins change. */
export const pythonToolsFolder = join(cache, 'python-tools-1')

/** DSH 0.1.0-rc.8. */
export const dshScript = join(hostFolder, 'node_modules/@deepseek-ai/dsh/lib/bin.js')
