// Where the pinned DSH, Node and pnpm are, once `npm start` or `npm test` has installed them.
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'

export const repository = fileURLToPath(new URL('../..', import.meta.url))
export const hostFolder = join(repository, '__test__/host')
export const toolsFolder = join(hostFolder, 'tools')
export const toolsBin = join(toolsFolder, 'node_modules/.bin')
export const pinnedNode = join(toolsBin, 'node')
export const dshScript = join(hostFolder, 'node_modules/@deepseek-ai/dsh/lib/bin.js')
