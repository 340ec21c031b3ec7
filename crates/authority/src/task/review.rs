//! A task's review. It is kept apart from the lifecycle's states, so that no action of an agent can accept the work.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Authority;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Review {
    /// `None` outside review, and for a task that release 0.1.0 submitted.
    pub submission: Option<Submission>,
    pub acceptance: Option<Acceptance>,
    /// Why the work was sent back. It stands until the next submission.
    pub return_reason: Option<String>,
}

/// The one state of the workspace that a reviewer can accept.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ts_rs::TS)]
pub struct Submission {
    /// SHA-256 of every path and its content.
    pub fingerprint: String,
    /// The authority, as one `key=JSON` for each of its keys.
    pub constraints: Vec<String>,
    /// Milliseconds since the Unix epoch.
    pub time: i64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ts_rs::TS)]
pub struct Acceptance {
    pub by: String,
    pub time: i64,
}

impl Review {
    pub fn submitted(fingerprint: String, authority: &Authority, time: i64) -> Self {
        let keys = json!(authority);
        let constraints = keys.as_object().into_iter().flatten().map(|(key, value)| format!("{key}={value}")).collect();
        Self { submission: Some(Submission { fingerprint, constraints, time }), ..Self::default() }
    }

    pub fn returned(reason: &str) -> Self {
        Self { return_reason: Some(reason.to_owned()), ..Self::default() }
    }
}
