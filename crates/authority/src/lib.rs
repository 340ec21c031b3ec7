//! Who may allow a tool call. Everything here is pure: facts, state and the time come in as arguments.

mod approval_gate;
mod attempt;
mod call;
mod call_gate;
mod cause;
pub mod classifier;
pub mod config;
pub mod exact;
pub mod explanation;
mod files;
mod grants;
mod memory;
mod permissions;
pub mod task;
mod unreadable;
pub mod wording;

pub use approval_gate::{
    ApprovalFacts, ApprovalRuling, Narrowing, approval_gate, grant_would_allow, memory_would_allow,
};
pub use attempt::Attempt;
pub use call::{AgentCall, ArgumentsDigest, CallHash, Escalation, Start};
pub use call_gate::{CallRuling, ENGINE_FAILED, call_gate};
pub use cause::{Cause, Decider};
pub use files::{Edit, EditOutline, MAX_EDITED_BYTES, NamedFile, NamedFiles};
pub use grants::Grants;
pub use memory::{Approver, Memory};
pub use permissions::{SessionPermissions, Tier, TierRules};
pub use unreadable::Unreadable;
