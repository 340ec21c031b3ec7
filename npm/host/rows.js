// Tells the engine which rows have loaded, and lets DSH's agent loop start once the engine says so.
import { enabledRows, onRowsChanged } from './process.js'

/** @import { Engine, Row } from '../native/index.js' */
/** @import { Context, Dispose } from './types.js' */

/** @type {{ row: Row, id: string, name: string }[]} */
const ROWS = [
  { row: 'autoTier', id: 'auto-approve', name: 'dsh-warrant/auto-approve' },
  { row: 'authority', id: 'governed-workflow', name: 'dsh-warrant/governance' },
  { row: 'guard', id: 'governed-workflow-guard', name: 'dsh-warrant/guard-service' },
  { row: 'approvals', id: 'hook-dsh-workspace-approve', name: 'dsh-warrant/workspace-approve' },
]

/**
 * @param {Context} ctx
 * @param {Engine} engine
 */
export function rowTracker(ctx, engine) {
  /** @type {Set<Row>} */
  const loaded = new Set()
  /** @type {Set<string>} */
  const provided = new Set()

  // The agent loop waits for these services. Neither is ever withdrawn, as that would stop every running agent.
  const provideOnce = (/** @type {string} */ service) => {
    if (provided.has(service)) return
    provided.add(service)
    ctx.provide(service, true)
  }
  const update = () => {
    const enabled = enabledRows(ctx, ROWS).map(({ row }) => row)
    const { tier, tasks } = engine.followRows([...loaded], enabled)
    if (tasks) provideOnce('warrantTasksReady')
    if (tier) provideOnce('warrantReady')
  }

  return {
    start() {
      onRowsChanged(ctx, update)
      update()
    },

    /** @type {(row: Row) => Dispose} Call it once the row has given the engine its config. */
    loaded(row) {
      loaded.add(row)
      update()
      return () => {
        loaded.delete(row)
        update()
      }
    },
  }
}
