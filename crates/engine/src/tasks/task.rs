//! One task, as the store keeps it.

use std::path::Path;

use serde::{Deserialize, Serialize};
use warrant_authority::task::{Authority, Evidence, Review, State, Strays, TaskStage, Transition};
use warrant_authority::wording::visible;
use warrant_store::{EvidenceRecord, Problem, TaskKey, Tasks};

use super::watch::Watch;
use crate::{Machine, ThisMachine};

const MAX_PATH_CHARS: usize = 1000;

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
    /// With its limits as they were meant for this folder.
    pub authority: Authority,
    /// As its source gave it, if that differs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub given: Option<Authority>,
    pub origin: TaskOrigin,
    /// Milliseconds since the Unix epoch.
    pub started_at: i64,
    pub state: State,
    /// The newest attempt to move it, made or refused.
    pub last_result: Transition,
    /// The changes for which COMPLETE was last refused.
    pub strays: Strays,
    #[serde(default)]
    pub review: Review,
    /// The agent's last run ended with BLOCK.
    #[serde(default)]
    pub was_blocked: bool,
    /// `None` unless snapshots have followed the task since its first RUN.
    #[serde(default)]
    pub watch: Option<Watch>,
    /// The paths and refs outside the scope that COMPLETE let pass, as they changed while no call ran.
    #[serde(default)]
    pub changed_by_others: Vec<String>,
    /// What the sandbox keeps from the agent's commands, relative to the task's folder.
    #[serde(default)]
    pub read_only: Vec<String>,
}

impl Task {
    /// Stores a task whose authority has just been observed.
    pub(super) fn begin(
        tasks: &Tasks,
        given: Authority,
        meant: Authority,
        origin: TaskOrigin,
    ) -> Result<(TaskKey, Self), Problem> {
        let task = Self {
            given: Some(given.clone()).filter(|given| *given != meant),
            authority: meant,
            origin,
            started_at: ThisMachine.now(),
            state: State::AuthorityObserved,
            last_result: Transition::observation(),
            strays: Strays::default(),
            review: Review::default(),
            was_blocked: false,
            watch: None,
            changed_by_others: Vec::new(),
            read_only: Vec::new(),
        };
        let key = tasks.insert(&task.authority.task_id, &task)?;
        tasks.append(Some(key), record_of(&Evidence::Observed(Box::new(given)), None))?;
        Ok((key, task))
    }

    pub fn stage(&self) -> TaskStage {
        // Of a task that an earlier release stored, only its last move tells.
        let was_blocked = self.was_blocked || self.last_result.from == State::Blocked.into_str();
        TaskStage::of(self.state, &self.review, was_blocked)
    }

    /// What the person does next.
    pub fn next_step(&self) -> &'static str {
        self.stage().next_step(self.state)
    }

    /// For the model of a session in `workspace`.
    pub(super) fn limits_in_words(&self, folder: &str, workspace: &str) -> String {
        let start =
            (folder != workspace).then(|| format!(" The task's paths start at {}.", visible(folder, MAX_PATH_CHARS)));
        self.authority.in_words() + &start.unwrap_or_default()
    }

    /// Why `authority`, which has this task's id, cannot stand for it.
    pub(super) fn objection_to(&self, authority: &Authority) -> Option<String> {
        let keys = self.given.as_ref().unwrap_or(&self.authority).differences(authority).join(", ");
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
