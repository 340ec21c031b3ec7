//! Snapshots in the life of a call. The engine hands out a [`SnapshotJob`], the host runs it off its event loop, and
//! [`Engine::snapshot_done`] acts on what it found.

use std::collections::{HashMap, HashSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::Deserialize;
use serde_json::Value;
use warrant_authority::{CallRuling, Cause, config, wording};
use warrant_policy::{ConfigError, listed};
use warrant_snapshots::{Act, ChangeSummary, Running, Snapshots};

use super::execution::{Execution, Stage};
use crate::audit::{Gate, Outcome, RecordDraft};
use crate::undo::{SnapshotSettings, act_of, snapshots_in};
use crate::{Engine, ExecutionId, Session, Ticket};

const MAX_WARNING_CHARS: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, ts_rs::TS)]
#[serde(rename_all = "lowercase")]
pub enum Moment {
    /// After [`Engine::screen`], for a call that is seen to destroy something: can all of that be copied?
    Screened,
    /// After [`Engine::guard`].
    Before,
    /// When its escalation has been answered, since the user may have worked on while it waited.
    Answered,
    After,
}

/// What a process keeps about snapshots.
#[derive(Debug, Default)]
pub(crate) struct Snapshotting {
    /// `None` while they are off.
    pub snapshots: Option<Arc<Snapshots>>,
    /// Why the newest one failed, if it did.
    pub failure: Option<String>,
    /// The turn of each root session. Its child agents' calls belong to it.
    pub turns: HashMap<String, Option<u32>>,
    /// What has been said not to be covered.
    told: HashSet<(String, String)>,
}

/// Where a job leaves what it found.
#[derive(Clone, Debug, Default)]
pub(crate) struct Slot(Arc<Mutex<Findings>>);

#[derive(Debug, Default)]
struct Findings {
    running: Option<Running>,
    uncopied: Vec<String>,
    not_covered: Vec<String>,
    change: Option<ChangeSummary>,
    failure: Option<String>,
}

impl Slot {
    fn lock(&self) -> MutexGuard<'_, Findings> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[derive(Debug)]
pub struct SnapshotJob {
    snapshots: Arc<Snapshots>,
    workspace: PathBuf,
    act: Act,
    moment: Moment,
    slot: Slot,
}

impl SnapshotJob {
    /// Blocks while it reads the workspace.
    pub fn run(&self) {
        let running = self.slot.lock().running.take();
        let findings = catch_unwind(AssertUnwindSafe(|| self.find(running))).unwrap_or_else(|_| {
            let destroyed = self.act.places.iter().filter(|it| it.is_destroyed).map(|it| it.path.clone());
            let failure = Some("dsh-warrant failed while it took a snapshot".to_owned());
            Findings { uncopied: destroyed.collect(), failure, ..Findings::default() }
        });
        *self.slot.lock() = findings;
    }

    fn find(&self, running: Option<Running>) -> Findings {
        let Self { snapshots, workspace, act, .. } = self;
        let destroys = act.places.iter().any(|place| place.is_destroyed);
        let uncopied = || if destroys { snapshots.uncopied(workspace, &act.places) } else { Vec::new() };
        let mut found = Findings::default();
        let done = match (self.moment, running) {
            (Moment::Screened, _) => return Findings { uncopied: uncopied(), ..found },
            (Moment::Before, _) => match snapshots.begin(workspace, act) {
                Ok(begun) => {
                    (found.running, found.uncopied, found.not_covered) =
                        (Some(begun.running), begun.uncopied, begun.not_covered);
                    Ok(())
                }
                Err(error) => {
                    found.uncopied = uncopied();
                    Err(error)
                }
            },
            (Moment::Answered, Some(running)) => snapshots.resume(found.running.insert(running)),
            (Moment::After, Some(running)) => snapshots.end(running).map(|change| found.change = change),
            (Moment::Answered | Moment::After, None) => Ok(()),
        };
        Findings { failure: done.err().map(|error| error.to_string()), ..found }
    }
}

impl Engine {
    /// Until this is called there are no snapshots. Bad config changes nothing.
    pub fn configure_snapshots(&mut self, config: &Value) -> Result<(), ConfigError> {
        let limits = config::read::<SnapshotSettings>(config)?.limits();
        let (home, dsh_home) = (Path::new(&self.reader.folders.home), Path::new(&self.reader.folders.dsh_home));
        self.snapshotting.snapshots = limits.map(|limits| Arc::new(snapshots_in(home, dsh_home, Some(limits))));
        self.reader.governance.use_snapshots(self.snapshotting.snapshots.clone());
        Ok(())
    }

    /// `None` if there is nothing to do for this call at this moment.
    pub fn snapshot_job(&mut self, id: ExecutionId, moment: Moment, session: &Session) -> Option<SnapshotJob> {
        let Snapshotting { snapshots, turns, .. } = &mut self.snapshotting;
        let (snapshots, execution) = (Arc::clone(snapshots.as_ref()?), self.executions.get(&id)?);
        if !session.child {
            turns.insert(session.id.clone(), session.turn);
        }
        let act = || {
            let (reading, turn) = (&execution.reading, turns.get(&session.root).copied().flatten());
            act_of(&execution.call, &reading.assessment, &reading.survey.known, session, turn)
        };
        let act = match moment {
            _ if matches!(execution.stage, Stage::Denied(_)) && moment != Moment::After => None,
            Moment::Screened => act().filter(|act| act.places.iter().any(|place| place.is_destroyed)),
            Moment::Before => act(),
            Moment::Answered | Moment::After => execution.snapshot.lock().running.is_some().then(Act::default),
        }?;
        let workspace = PathBuf::from(&execution.reading.context.workspace);
        Some(SnapshotJob { snapshots, workspace, act, moment, slot: execution.snapshot.clone() })
    }

    /// The call whose own escalation this request is. It has done nothing yet.
    pub fn execution_of(&self, ticket: Ticket) -> Option<ExecutionId> {
        let has_waited = |id: &ExecutionId| self.executions.get(id).is_some_and(|it| it.stage == Stage::Escalated);
        self.asked(ticket)?.source.execution.filter(has_waited)
    }

    /// For the model: before the call, its refusal, and after it, the note of what it destroyed. After
    /// [`Moment::Screened`], call [`Engine::screen_again`] too.
    pub fn snapshot_done(&mut self, id: ExecutionId, moment: Moment, session: &Session) -> Option<String> {
        let mut execution = self.executions.remove(&id)?;
        let slot = execution.snapshot.clone();
        let Findings { uncopied, not_covered, change, failure, .. } = &mut *slot.lock();
        if moment != Moment::Screened {
            self.tell_of_snapshots(&session.workspace, std::mem::take(not_covered), failure.take());
        }
        let text = match moment {
            Moment::Screened | Moment::Before if uncopied.iter().any(|path| !execution.uncopied.contains(path)) => {
                execution.uncopied = std::mem::take(uncopied);
                execution.reread(session, &self.reader);
                let is_stopped = moment == Moment::Before && self.rule_on(&execution, session) != CallRuling::Pass;
                is_stopped.then(|| self.deny(&mut execution, session, Cause::Changed))
            }
            Moment::After => change.take().and_then(|change| self.record_loss(&execution, change, session)),
            _ => None,
        };
        self.executions.insert(id, execution);
        text
    }

    fn record_loss(&mut self, execution: &Execution, change: ChangeSummary, session: &Session) -> Option<String> {
        let ChangeSummary { number, lost, lost_for_good, .. } =
            Some(change).filter(|change| !change.lost.is_empty())?;
        let note = wording::after_loss(number, &lost, &lost_for_good);
        let draft = RecordDraft::of_call(Gate::Snapshot, session, &execution.call, &execution.reading.assessment);
        let entry = draft.about_paths(lost, Some(number)).decided(
            Outcome::Destroyed,
            Cause::WorkLost,
            self.reader.machine.now(),
        );
        self.audit.record(warrant_store::AuditEntry { decided_by: None, ..entry });
        Some(note)
    }

    /// Each thing is said once.
    fn tell_of_snapshots(&mut self, workspace: &str, mut not_covered: Vec<String>, failure: Option<String>) {
        let state = &mut self.snapshotting;
        not_covered.retain(|path| state.told.insert((workspace.to_owned(), path.clone())));
        let mut warnings = Vec::new();
        if !not_covered.is_empty() {
            warnings.push(format!(
                "snapshots of {workspace} do not cover {}: too large, or there is no room. Of such a folder, only what \
                 a call names is saved.",
                listed(&not_covered)
            ));
        }
        if let Some(failure) = failure.as_ref().filter(|failure| state.failure.as_ref() != Some(failure)) {
            warnings.push(format!(
                "{failure}. Until they work, a call that is seen to destroy unsaved work is put to you."
            ));
        }
        state.failure = failure;
        warnings.iter().for_each(|warning| self.audit.warn(wording::visible(warning, MAX_WARNING_CHARS)));
    }
}
