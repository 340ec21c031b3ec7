//! What gate 1 needs to know of a workspace's task.

use std::sync::Arc;

use warrant_authority::AgentCall;
use warrant_authority::task::{Enforce, GuardRules, Progress, State, hold};
use warrant_policy::{Assessment, Scope};

use super::Governance;
use super::lookup::TaskLookup;
use super::task::{Task, resolved};

#[derive(Debug)]
pub(crate) struct TaskLimits {
    rules: GuardRules,
    /// The error says why there is no authority.
    task: Result<(Box<Task>, Arc<Scope>), String>,
}

impl Governance {
    /// `None` if the workspace is left alone.
    pub(crate) fn limits(&self, workspace: &str) -> Option<TaskLimits> {
        let mut state = self.lock();
        let rules = state.guard.clone()?;
        let workspace = resolved(workspace);
        let task = match state.look_up_for_calls(&workspace) {
            TaskLookup::NoTask if rules.enforce == Enforce::WhenTasked => return None,
            TaskLookup::NoTask => Err("this workspace has no task".to_owned()),
            TaskLookup::Unauthorised(cause) => Err(cause),
            TaskLookup::Governed(_, task) => match state.scope(&workspace, &task.authority) {
                Ok(scope) => Ok((task, scope)),
                Err(rejection) => Err(format!("the stored one is invalid: {}", rejection.message)),
            },
        };
        Some(TaskLimits { rules, task })
    }
}

impl TaskLimits {
    pub fn scope(&self) -> Option<Arc<Scope>> {
        self.task.as_ref().ok().map(|(_, scope)| Arc::clone(scope))
    }

    pub fn hold(&self, call: &AgentCall, assessment: &mut Assessment) {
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
