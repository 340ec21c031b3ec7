//! Governed tasks: what a person authorised, how far the work has come, and what may run meanwhile.

mod authority;
mod block;
mod evidence;
mod guard;
mod issue;
mod lifecycle;
mod review;
mod rules;
mod stage;

pub use authority::{Authority, Rejection, RejectionCode};
pub use block::parse_block;
pub use evidence::Evidence;
pub use guard::{
    DENY_NO_AUTHORITY, DENY_NOT_RUNNING, DENY_OUT_OF_SCOPE, DENY_TERMINAL_STATE, DENY_UNPARSED, Progress, Strays, UNDO,
    denial, hold,
};
pub use issue::{Issue, IssueReply, MAX_REPLY_BYTES};
pub use lifecycle::{INVALID_TRANSITION, State, TaskAction, Transition, TransitionError};
pub use review::{Acceptance, Review, Submission};
pub use rules::{Enforce, GuardRules};
pub use stage::TaskStage;
