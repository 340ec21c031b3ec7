//! The services that the replaced plugins gave to other plugins, such as `ctx.workspaceApprove`.

mod approvals;
mod binding_store;
mod config;
mod ledger;
mod protected_paths;

pub use approvals::{ExactApprovals, SharedApprovals};
pub use config::ExactConfig;
