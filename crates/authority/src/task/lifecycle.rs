//! The states of a task. They only lead forward, and none follows review: accepting work is not the agent's to do.

use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr, VariantArray};

use crate::wording::visible;

pub const INVALID_TRANSITION: &str = "INVALID_TRANSITION";

/// Callers can pass any text as a state or an action, and a refusal repeats it.
const MAX_NAME_CHARS: usize = 64;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, IntoStaticStr, EnumString, VariantArray, ts_rs::TS,
)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE", const_into_str)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[ts(rename = "LifecycleState")]
pub enum State {
    Uninitialized,
    AuthorityObserved,
    TaskAdmitted,
    Running,
    Blocked,
    Completed,
    ReviewPending,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, IntoStaticStr, EnumString, VariantArray, ts_rs::TS)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE", const_into_str)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[ts(rename = "LifecycleAction")]
pub enum TaskAction {
    ObserveAuthority,
    AdmitTask,
    Run,
    Block,
    Complete,
    SubmitReview,
}

impl State {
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
        let open = |action: &&TaskAction| **action != TaskAction::ObserveAuthority && self.after(**action).is_some();
        TaskAction::VARIANTS.iter().filter(open).map(TaskAction::into_str).collect()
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
        let state = State::try_from(from).ok();
        let to = state.zip(TaskAction::try_from(action).ok()).and_then(|(state, action)| state.after(action));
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
        Self::attempt(State::Uninitialized.into_str(), TaskAction::ObserveAuthority.into_str())
    }

    /// What an agent or a plugin gets for asking. Only a provider's answer can observe an authority.
    pub fn request(from: State, action: &str) -> Self {
        let attempt = Self::attempt(from.into_str(), action);
        if TaskAction::try_from(action).ok() == Some(TaskAction::ObserveAuthority) {
            return attempt.refused(INVALID_TRANSITION, "OBSERVE_AUTHORITY cannot be requested.".to_owned());
        }
        attempt
    }

    pub fn refused(self, code: &str, message: String) -> Self {
        Self { outcome: Err(TransitionError { code: code.to_owned(), message }), ..self }
    }
}
