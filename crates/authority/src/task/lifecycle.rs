//! The states of a task. They only lead forward, and none follows review: accepting work is not the agent's to do.

use serde::{Deserialize, Serialize};

use crate::wording::visible;

pub const INVALID_TRANSITION: &str = "INVALID_TRANSITION";

/// Callers can pass any text as a state or an action, and a refusal repeats it.
const MAX_NAME_CHARS: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[cfg_attr(feature = "types", derive(ts_rs::TS), ts(rename = "LifecycleState"))]
pub enum State {
    Uninitialized,
    AuthorityObserved,
    TaskAdmitted,
    Running,
    Blocked,
    Completed,
    ReviewPending,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[cfg_attr(feature = "types", derive(ts_rs::TS), ts(rename = "LifecycleAction"))]
pub enum TaskAction {
    ObserveAuthority,
    AdmitTask,
    Run,
    Block,
    Complete,
    SubmitReview,
}

impl State {
    pub const ALL: [Self; 7] = [
        Self::Uninitialized,
        Self::AuthorityObserved,
        Self::TaskAdmitted,
        Self::Running,
        Self::Blocked,
        Self::Completed,
        Self::ReviewPending,
    ];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Uninitialized => "UNINITIALIZED",
            Self::AuthorityObserved => "AUTHORITY_OBSERVED",
            Self::TaskAdmitted => "TASK_ADMITTED",
            Self::Running => "RUNNING",
            Self::Blocked => "BLOCKED",
            Self::Completed => "COMPLETED",
            Self::ReviewPending => "REVIEW_PENDING",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|state| state.as_str() == name)
    }

    pub fn after(self, action: TaskAction) -> Option<Self> {
        match (self, action) {
            (Self::Uninitialized, TaskAction::ObserveAuthority) => Some(Self::AuthorityObserved),
            (Self::AuthorityObserved, TaskAction::AdmitTask) => Some(Self::TaskAdmitted),
            (Self::TaskAdmitted, TaskAction::Run) => Some(Self::Running),
            (Self::Running, TaskAction::Block) => Some(Self::Blocked),
            (Self::Running, TaskAction::Complete) => Some(Self::Completed),
            (Self::Blocked | Self::Completed, TaskAction::SubmitReview) => Some(Self::ReviewPending),
            _ => None,
        }
    }

    /// The actions that an agent can take from here.
    pub fn next_actions(self) -> Vec<&'static str> {
        let open = |action: &TaskAction| *action != TaskAction::ObserveAuthority && self.after(*action).is_some();
        TaskAction::ALL.into_iter().filter(open).map(TaskAction::as_str).collect()
    }
}

impl TaskAction {
    pub const ALL: [Self; 6] =
        [Self::ObserveAuthority, Self::AdmitTask, Self::Run, Self::Block, Self::Complete, Self::SubmitReview];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::ObserveAuthority => "OBSERVE_AUTHORITY",
            Self::AdmitTask => "ADMIT_TASK",
            Self::Run => "RUN",
            Self::Block => "BLOCK",
            Self::Complete => "COMPLETE",
            Self::SubmitReview => "SUBMIT_REVIEW",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|action| action.as_str() == name)
    }
}

/// One attempt to move a task. `from` and `action` are text, since an attempt can name neither a state nor an action.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[must_use]
pub struct Transition {
    pub from: String,
    pub action: String,
    pub outcome: Result<State, TransitionError>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TransitionError {
    pub code: String,
    pub message: String,
}

impl Transition {
    /// What the lifecycle alone says.
    pub fn attempt(from: &str, action: &str) -> Self {
        let state = State::named(from);
        let to = state.zip(TaskAction::named(action)).and_then(|(state, action)| state.after(action));
        let (from, action) = (visible(from, MAX_NAME_CHARS), visible(action, MAX_NAME_CHARS));
        let outcome = to.ok_or_else(|| {
            let next = state.map(State::next_actions).unwrap_or_default().join(" or ");
            let hint = if next.is_empty() { next } else { format!(" The next action is {next}.") };
            let message = format!("{action} is not possible from {from}.{hint}");
            TransitionError { code: INVALID_TRANSITION.to_owned(), message }
        });
        Self { from, action, outcome }
    }

    /// The move that a provider's answer makes.
    pub fn observation() -> Self {
        Self::attempt(State::Uninitialized.as_str(), TaskAction::ObserveAuthority.as_str())
    }

    /// What an agent or a plugin gets for asking. Only a provider's answer can observe an authority.
    pub fn request(from: State, action: &str) -> Self {
        let attempt = Self::attempt(from.as_str(), action);
        if TaskAction::named(action) == Some(TaskAction::ObserveAuthority) {
            return attempt.refused(INVALID_TRANSITION, "OBSERVE_AUTHORITY cannot be requested.".to_owned());
        }
        attempt
    }

    pub fn refused(self, code: &str, message: String) -> Self {
        Self { outcome: Err(TransitionError { code: code.to_owned(), message }), ..self }
    }
}
