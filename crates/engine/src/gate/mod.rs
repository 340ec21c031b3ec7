//! The engine itself: each running call, and the two gates that it passes.

mod answers;
pub(crate) mod approvals;
pub(crate) mod assessor;
pub(crate) mod away;
pub(crate) mod bounds;
pub(crate) mod calls;
pub(crate) mod engine;
pub(crate) mod execution;
pub(crate) mod grants;
mod masking;
pub(crate) mod reader;
mod refusals;
pub(crate) mod rows;
mod rule_notices;
pub(crate) mod sandbox;
pub(crate) mod settings;
pub(crate) mod shells;
pub(crate) mod snapshots;
mod tasks;
