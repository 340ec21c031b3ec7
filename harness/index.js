// Runs the real DSH for the tests and the demo. Only the model and the person are simulated.
// Needs the pinned Node, for its WebSocket client.
export { bash, escalated, fromCode, subagent, tool } from './calls.js'
export { AUTO_TIER, Dsh } from './dsh.js'
export { approves, fails, hangs, says } from './model.js'
export { Scratch, writeFiles } from './scratch.js'
export { DSH_0_1, DSH_0_2, versionUnderTest } from './versions.js'
export { allows, rejects, waits } from './web.js'
