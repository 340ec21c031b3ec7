// The folder that DSH keeps its sessions and settings in.
export { dshHomeOfEnvironment as dshHome } from '../host/process.js'
