import { homedir } from 'node:os'
import { join, resolve } from 'node:path'

/** The folder that DSH keeps its sessions and settings in. */
export const dshHome = () => resolve(process.env.DSH_HOME || join(homedir(), '.dsh'))
