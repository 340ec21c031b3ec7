//! Governed tasks: which one holds a workspace, how it moves, and what is kept of it.

mod acceptance;
mod book;
mod comparison;
mod folder;
mod limits;
mod lookup;
mod moves;
mod notes;
mod read_only;
mod review;
mod spelling;
mod status;
mod task;
mod typed;
mod watch;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use warrant_authority::task::{Authority, Evidence, GuardRules, Rejection};
use warrant_store::{Error, EvidenceRecord, Store};

pub use self::book::{TaskBook, TaskError, list_tasks};
pub(crate) use self::limits::TaskLimits;
pub use self::lookup::TaskLookup;
use self::lookup::{GovernanceState, Provided};
pub use self::notes::{Note, open_tasks};
pub use self::review::ReviewReport;
pub use self::status::GovernanceSnapshot;
pub use self::task::{Task, TaskOrigin};
use self::task::{record_of, resolved};
use crate::Runtime;

/// The tasks, as one DSH process sees them. Clones share their state, so a move can be made on another thread.
#[derive(Clone, Debug)]
pub struct Governance {
    runtime: &'static Runtime,
    state: Arc<Mutex<GovernanceState>>,
}

impl Governance {
    /// Starts with no provider, and with the guard off.
    pub fn new(runtime: &'static Runtime, store: Store) -> Self {
        Self { runtime, state: Arc::new(Mutex::new(GovernanceState::new(store))) }
    }

    /// `None` turns the guard off.
    pub fn set_guard(&self, rules: Option<GuardRules>) {
        self.lock().guard = rules;
    }

    /// The folder of the task that governs a workspace, or the workspace itself if none does.
    pub fn folder_of(&self, workspace: &str) -> String {
        self.lock().folder_of(workspace)
    }

    /// Drops what providers have given. Stored tasks stay as they are.
    pub fn forget_authority(&self) {
        self.lock().provided = Provided::Nothing;
    }

    /// Allows only harmless tools, in every workspace, until a provider answers. Fails if an authority is admitted
    /// already.
    pub fn await_authority(&self) -> Result<(), Rejection> {
        let mut state = self.lock();
        state.provided.vacancy()?;
        state.provided = Provided::Awaited;
        Ok(())
    }

    /// Takes a provider's answer. The first authority admitted is never replaced; until then, a failure holds every
    /// workspace, and is recorded in `workspace`.
    pub fn observe(
        &self,
        workspace: &str,
        kind: &str,
        answer: Result<Authority, Rejection>,
    ) -> Result<Authority, Rejection> {
        let mut state = self.lock();
        state.provided.vacancy()?;
        match &answer {
            Ok(authority) => state.provided = Provided::Admitted(Box::new(authority.clone())),
            Err(rejection) => {
                state.provided = Provided::Failed(rejection.message.clone());
                let record = record_of(&Evidence::of_rejection(Some(kind), rejection.clone()), None);
                // The rejection stands whether or not it could be recorded.
                _ = state.store.write_tasks(&resolved(workspace), |tasks| tasks.append(None, record));
            }
        }
        answer
    }

    /// Adds to the evidence of the workspace's task. It changes no state.
    pub fn record(&self, workspace: &str, session: Option<&str>, evidence: &Evidence) -> Result<EvidenceRecord, Error> {
        let (workspace, mut state) = (self.folder_of(workspace), self.lock());
        let (task, record) = (state.look_up(&workspace).key(), record_of(evidence, session));
        state.store.write_tasks(&workspace, |tasks| {
            // The engine records each observation and move itself. A plugin that records it again gets that record
            // back.
            let is_the_same = |newest: &EvidenceRecord| {
                newest.session.is_none() && newest.kind == record.kind && newest.data == record.data
            };
            match tasks.evidence(task)?.pop().filter(is_the_same) {
                Some(newest) => Ok(newest),
                None => tasks.append(task, record),
            }
        })
    }

    /// The evidence of the workspace's task, and that which belongs to none. Oldest first.
    pub fn evidence(&self, workspace: &str) -> Result<Vec<EvidenceRecord>, Error> {
        let (workspace, mut state) = (self.folder_of(workspace), self.lock());
        let task = state.look_up(&workspace).key();
        state.store.read_tasks(&workspace, |tasks| {
            let mut records = tasks.evidence(None)?;
            if task.is_some() {
                records.extend(tasks.evidence(task)?);
            }
            records.sort_by_key(|record| record.seq);
            Ok(records)
        })
    }

    /// A panic leaves nothing half done: each field is set whole, and the store rolls back.
    fn lock(&self) -> MutexGuard<'_, GovernanceState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Provided {
    fn vacancy(&self) -> Result<(), Rejection> {
        match self {
            Self::Admitted(authority) => Err(Rejection::invalid(format!(
                "the authority of task {} has been admitted already, and is never replaced",
                authority.task_id
            ))),
            Self::Nothing | Self::Awaited | Self::Failed(_) => Ok(()),
        }
    }
}
