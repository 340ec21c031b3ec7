//! `protect` is a key of this service's config, and the answer to a protected edit is kept as one of its bindings.

use std::sync::Arc;

use serde_json::Value;
use warrant_authority::exact::{BindingAction, Candidate, Decision};
use warrant_policy::Protection;

use super::SharedApprovals;
use crate::Answer;
use crate::protect::{AnsweredEdit, ProtectedPaths};

impl ProtectedPaths for SharedApprovals {
    fn list(&self) -> Option<Arc<Protection>> {
        self.get().config().protection.clone()
    }

    fn record(&self, AnsweredEdit { session, call, file, version_now, answer }: &AnsweredEdit) -> bool {
        let (action, who) = match answer {
            Answer::Allowed => (BindingAction::Approve(&Value::Null), "person"),
            Answer::Rejected => (BindingAction::Deny, "person"),
            Answer::Cancelled | Answer::Unavailable | Answer::TimedOut => (BindingAction::Deny, "nobody"),
        };
        let mut approvals = self.get();
        let binding = approvals.bind(Candidate {
            identity: (*file).clone(),
            constraints: Some(vec![format!("session {session}"), format!("call {}", call.id)]),
            summary: Some(format!("{} {}", call.tool(), file.path)),
        });
        // No event tells of a change that an editor or a shell made while the person was asked.
        approvals.invalidate(file.path.clone(), version_now.clone());
        approvals.decide(&binding.id(), action, who).is_some_and(|decided| decided.decision != Decision::Pending)
    }
}
