//! Approvals of exact content: the service that keeps them, and the protected files that need one.

mod health;
mod ledger;
mod protect;
mod service;
mod shelf;

pub use ledger::Output;
pub(crate) use protect::BoundEdit;
pub use service::{ExactApprovals, SharedApprovals, Statistics};
