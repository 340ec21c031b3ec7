// The root row: one engine, both gates, the sandbox's bounds, masking, the audit, snapshots, the slash commands
// and what the card and the panel show.
import { homedir } from 'node:os'
import z from '@deepseek-ai/schemastery'
import { answerApprovals } from '../host/approvals.js'
import { watchCalls } from '../host/calls.js'
import { pointToReport } from '../host/closing-line.js'
import { amendAnswer, cardDetails, serve } from '../host/endpoints.js'
import { followEvents } from '../host/events.js'
import { taskGrants } from '../host/grants.js'
import { holdAgents } from '../host/hold.js'
import { followDefaultPreset } from '../host/legacy-settings.js'
import { maskResults } from '../host/masking.js'
import { Notifier } from '../host/notify.js'
import { servePanel } from '../host/panel.js'
import { dshHome, warnerOf } from '../host/process.js'
import { Questions } from '../host/questions.js'
import { rowTracker } from '../host/rows.js'
import { Sandbox } from '../host/sandbox.js'
import { logMissingSeams } from '../host/seams.js'
import { onSessionEnd } from '../host/sessions.js'
import { Engine } from '../native/index.js'
import { AMEND_ENDPOINT, CARD_ENDPOINT } from '../protocol.js'

/** @import { Classify, Context, Gates, TaskHost, WarrantService } from '../host/types.js' */
/** @import { AwaySettings, SecretSettings, SnapshotSettings } from '../native/index.js' */

/** The longest delay that a Node timer can hold. */
const MAX_TIMER_MS = 2 ** 31 - 1
const TEND_AUDIT_MS = 60_000

const Config = z.object({
  askTimeoutMs: z
    .natural()
    .max(MAX_TIMER_MS)
    .description('Refuse a request that nobody answers within this time. 0 waits for ever. Unset: 15 minutes in Auto.'),
  // The engine checks it, as the schema's errors would repeat the address.
  notify: z.any().role('secret').description('A webhook that hears of waiting cards and of refusals.'),
  auditMaxDays: z.natural().min(1).description('Prune older records from the audit. Unset: all are kept.'),
  visibleCredentials: z.array(z.string()).description('Files and folders that are not hidden from sandboxed commands.'),
  maskSecrets: z.boolean().default(true).description("Replace the values of credential files in each tool's result."),
  snapshots: z.boolean().default(true).description('Save the workspace before each call that may change it.'),
  snapshotMaxFileMb: z.natural().min(1).max(900).default(50).description('A larger file is not saved.'),
  snapshotMaxTotalMb: z.natural().min(1).default(2048).description('Past this, the oldest snapshots go.'),
  snapshotMaxDays: z.natural().min(1).default(14).description('How long a change can be undone.'),
})

/** @type {Classify} */
const noClassifier = async () => ({ text: '', calledTool: false, failure: 'the auto-approve row is not loaded' })

/**
 * Synchronous, so that the guard is in place before anything that waits for this row.
 * @param {Context} ctx
 * @param {Partial<AwaySettings & SnapshotSettings & SecretSettings>} [config]
 */
function apply(ctx, config) {
  const { askTimeoutMs, notify, auditMaxDays, visibleCredentials, maskSecrets, ...others } = config ?? {}
  const engine = new Engine(homedir(), dshHome(ctx), warnerOf(ctx))
  engine.configureSnapshots(others)
  engine.configureSecrets({ visibleCredentials, maskSecrets })
  engine.configureAway({ askTimeoutMs, notify, auditMaxDays })

  followEvents(ctx)
  const calls = watchCalls(ctx, engine, { prepare: session => Promise.all([sandbox.ready, engine.survey(session).run()]) })
  /** @type {Sandbox} */
  const sandbox = new Sandbox(ctx, engine, calls)
  maskResults(ctx, engine, calls)
  const notifier = new Notifier(ctx, engine)
  /** @type {Gates} */
  const gates = { engine, sandbox, notifier, questions: new Questions(), classify: noClassifier, modelChoice: {} }
  answerApprovals(ctx, gates)
  serve(ctx, CARD_ENDPOINT, address => cardDetails(gates, address))
  serve(ctx, AMEND_ENDPOINT, amendment => amendAnswer(gates, amendment))
  servePanel(ctx, gates)
  onSessionEnd(ctx, session => engine.endSession(session))
  tendAudit(ctx, engine)
  logMissingSeams(ctx)
  pointToReport(ctx, engine)
  followDefaultPreset(ctx)
  holdAgents(ctx)
  provideServices(ctx, gates)
}

/**
 * @param {Context} ctx
 * @param {Engine} engine
 */
function tendAudit(ctx, engine) {
  engine.tendAudit()
  ctx.effect(() => {
    const timer = setInterval(() => engine.tendAudit(), TEND_AUDIT_MS).unref()
    return () => clearInterval(timer)
  })
}

/**
 * Provides the services through which the other rows give the engine their config.
 * @param {Context} ctx
 * @param {Gates} gates
 */
function provideServices(ctx, gates) {
  const { engine } = gates
  const rows = rowTracker(ctx, engine)

  /** @type {TaskHost} */
  const tasks = {
    governance: engine.governance(),
    protectWith: approvals => engine.protectWith(approvals),
    loaded: rows.loaded,
  }

  /** @type {WarrantService} */
  const service = {
    grants: taskGrants(ctx, gates),
    enableAutoTier(config, presets, classify) {
      engine.enableAutoTier(config, presets)
      gates.classify = classify
      gates.modelChoice = config
      const unload = rows.loaded('autoTier')
      return () => {
        // After an edit of the row's config, its successor may have loaded already.
        if (gates.classify !== classify) return
        gates.classify = noClassifier
        unload()
      }
    },
  }
  ctx.provide('warrantTasks', tasks)
  ctx.provide('warrant', service)
  rows.start()
}

export default { name: 'warrant', inject: ['tools'], Config, apply }
