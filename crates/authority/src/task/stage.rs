//! How far a task has come, in a person's words. The lifecycle has one state for all that follows the agent's work.

use serde::Serialize;

use super::{Review, State};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display, ts_rs::TS)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum TaskStage {
    #[serde(rename = "not started")]
    #[strum(to_string = "not started")]
    NotStarted,
    Running,
    Returned,
    Blocked,
    /// And not yet submitted.
    Completed,
    #[serde(rename = "waiting for your review")]
    #[strum(to_string = "waiting for your review")]
    InReview,
    Accepted,
}

impl TaskStage {
    /// `was_blocked` says that the agent's last run ended with BLOCK.
    pub fn of(state: State, review: &Review, was_blocked: bool) -> Self {
        match state {
            State::TaskAdmitted if review.return_reason.is_some() => Self::Returned,
            State::Uninitialized | State::AuthorityObserved | State::TaskAdmitted => Self::NotStarted,
            State::Running => Self::Running,
            State::Completed => Self::Completed,
            State::Blocked => Self::Blocked,
            State::ReviewPending if review.acceptance.is_some() => Self::Accepted,
            State::ReviewPending if was_blocked => Self::Blocked,
            State::ReviewPending => Self::InReview,
        }
    }

    pub fn in_chinese(self) -> &'static str {
        match self {
            Self::NotStarted => "未开始",
            Self::Running => "进行中",
            Self::Returned => "已退回",
            Self::Blocked => "受阻",
            Self::Completed => "已完成",
            Self::InReview => "等待你评审",
            Self::Accepted => "已验收",
        }
    }

    /// What the person does next.
    pub fn next_step(self, state: State) -> &'static str {
        match self {
            Self::NotStarted => "ask the agent to carry out the task",
            Self::Running => "wait for the agent; `dsh-warrant task review` shows the change so far",
            Self::Returned => "ask the agent to carry on",
            Self::Blocked if state == State::ReviewPending => {
                "read why the agent stopped, and `dsh-warrant task review`; then `task return --reason <text>` or \
                 `task close`"
            }
            Self::Blocked => "read why the agent stopped; ask it to submit its work, or run `dsh-warrant task close`",
            Self::Completed => "ask the agent to submit its work for review",
            Self::InReview => {
                "`dsh-warrant task review`; then `task accept --by <name>` or `task return --reason <text>`"
            }
            Self::Accepted => "commit and push, then `dsh-warrant task close`",
        }
    }
}
