//! One task, as the store keeps it.

use std::path::Path;

use serde::{Deserialize, Serialize};
use warrant_authority::task::{Authority, Evidence, Review, State, Strays, Transition};
use warrant_store::{EvidenceRecord, Problem, TaskKey, Tasks};

use crate::{Machine, ThisMachine};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ts_rs::TS)]
#[serde(rename_all = "lowercase")]
pub enum TaskOrigin {
    /// A person started it. It governs its workspace in every profile.
    Cli,
    /// A profile's provider gave it. It governs only the processes that are given the same authority.
    Profile,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Task {
    pub authority: Authority,
    pub origin: TaskOrigin,
    /// Milliseconds since the Unix epoch.
    pub started_at: i64,
    pub state: State,
    /// The newest attempt to move it, made or refused.
    pub last_result: Transition,
    pub strays: Strays,
    #[serde(default)]
    pub review: Review,
}

impl Task {
    /// Stores a task whose authority has just been observed.
    pub(super) fn begin(tasks: &Tasks, authority: Authority, origin: TaskOrigin) -> Result<(TaskKey, Self), Problem> {
        let task = Self {
            authority,
            origin,
            started_at: ThisMachine.now(),
            state: State::AuthorityObserved,
            last_result: Transition::observation(),
            strays: Strays::default(),
            review: Review::default(),
        };
        let key = tasks.insert(&task.authority.task_id, &task)?;
        tasks.append(Some(key), record_of(&Evidence::Observed(Box::new(task.authority.clone())), None))?;
        Ok((key, task))
    }

    /// Why `authority`, which has this task's id, cannot stand for it.
    pub(super) fn objection_to(&self, authority: &Authority) -> Option<String> {
        let keys = self.authority.differences(authority).join(", ");
        (!keys.is_empty()).then(|| {
            format!(
                "the authority of task {} has changed since the task began here (in {keys}). The user can restore it, \
                 give it a new taskId, or run `dsh-warrant task close`",
                authority.task_id
            )
        })
    }
}

pub(super) fn record_of(evidence: &Evidence, session: Option<&str>) -> EvidenceRecord {
    let (kind, session) = (evidence.into_str().to_owned(), session.map(str::to_owned));
    EvidenceRecord { seq: 0, time: ThisMachine.now(), session, kind, data: evidence.data() }
}

/// One name for a folder, by whichever link it was reached.
pub(super) fn resolved(workspace: &str) -> String {
    let path = Path::new(workspace);
    path.canonicalize().unwrap_or_else(|_| path.components().collect()).to_string_lossy().into_owned()
}
