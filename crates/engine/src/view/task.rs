//! What the panel shows of a workspace's task.

use serde::Serialize;
use warrant_authority::task::{Authority, State};

use crate::TaskLookup;

#[derive(Debug, Serialize, ts_rs::TS)]
#[serde(rename_all = "camelCase")]
pub struct ShownTask {
    pub authority: Authority,
    pub state: State,
    /// Why the reviewer sent the work back.
    pub return_reason: Option<String>,
    pub accepted_by: Option<String>,
}

impl ShownTask {
    pub fn of(lookup: &TaskLookup) -> Option<Self> {
        let TaskLookup::Governed(_, task) = lookup else { return None };
        Some(Self {
            authority: task.authority.clone(),
            state: task.state,
            return_reason: task.review.return_reason.clone(),
            accepted_by: task.review.acceptance.as_ref().map(|acceptance| acceptance.by.clone()),
        })
    }
}
