//! What gate 1 needs to know of a workspace's task.

use std::sync::Arc;

use warrant_authority::ToolCall;
use warrant_authority::task::{Enforce, GuardRules, Progress, State, hold};
use warrant_policy::{Assessment, Scope};

use super::Governance;
use super::situation::Situation;
use super::task::{Task, resolved};

#[derive(Debug)]
pub(crate) struct Mandate {
    rules: GuardRules,
    /// The error says why there is no authority.
    task: Result<(Box<Task>, Arc<Scope>), String>,
}

impl Governance {
    /// `None` if the workspace is left alone.
    pub(crate) fn mandate(&self, workspace: &str) -> Option<Mandate> {
        let mut knowledge = self.lock();
        let rules = knowledge.guard.clone()?;
        let workspace = resolved(workspace);
        let task = match knowledge.situation_for_calls(&workspace) {
            Situation::Untasked if rules.enforce == Enforce::WhenTasked => return None,
            Situation::Untasked => Err("this workspace has no task".to_owned()),
            Situation::Unauthorised(cause) => Err(cause),
            Situation::Governed(_, task) => match knowledge.scope(&workspace, &task.authority) {
                Ok(scope) => Ok((task, scope)),
                Err(rejection) => Err(format!("the stored one is invalid: {}", rejection.message)),
            },
        };
        Some(Mandate { rules, task })
    }
}

impl Mandate {
    pub fn scope(&self) -> Option<Arc<Scope>> {
        self.task.as_ref().ok().map(|(_, scope)| Arc::clone(scope))
    }

    /// `None` with no authority.
    pub fn state(&self) -> Option<State> {
        self.task.as_ref().ok().map(|(task, _)| task.state)
    }

    pub fn hold(&self, call: &ToolCall, assessment: &mut Assessment) {
        let progress = match &self.task {
            Ok((task, _)) => match &task.review.return_reason {
                Some(reason) if task.state == State::TaskAdmitted => Progress::Returned(reason),
                _ => Progress::At(task.state, &task.strays),
            },
            Err(cause) => Progress::NoAuthority(cause),
        };
        hold(call, progress, &self.rules, assessment);
    }
}
