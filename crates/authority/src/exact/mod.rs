//! Approvals that are bound to one exact candidate: a path, a fingerprint of its content, and a version.

mod binding;
mod event;

pub use binding::{ABSENT, Binding, BindingAction, Candidate, Check, Decision, Identity};
pub use event::LedgerLine;
