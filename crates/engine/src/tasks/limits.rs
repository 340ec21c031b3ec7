//! The limits that a workspace's task puts on a call.

use std::path::Path;
use std::sync::Arc;

use warrant_authority::AgentCall;
use warrant_authority::task::{Enforce, GuardRules, Progress, State, hold};
use warrant_policy::bounds::Places;
use warrant_policy::{Assessment, Scope};
use warrant_snapshots::Snapshots;

use super::Governance;
use super::lookup::TaskLookup;
use super::task::{Task, resolved};
use super::watch::only_takes_back;

#[derive(Debug)]
pub(crate) struct TaskLimits {
    rules: GuardRules,
    /// The error says why there is no authority.
    task: Result<(Box<Task>, Arc<Scope>), String>,
    folder: String,
    /// The session's, at or below the task's folder.
    workspace: String,
    snapshots: Option<Arc<Snapshots>>,
}

impl Governance {
    /// `None` if the workspace is left alone.
    pub(crate) fn limits(&self, workspace: &str) -> Option<TaskLimits> {
        let mut state = self.lock();
        let rules = state.guard.clone()?;
        let workspace = resolved(workspace);
        let folder = state.folder_above(&workspace);
        let task = match state.look_up_for_calls(&folder) {
            TaskLookup::NoTask if rules.enforce == Enforce::WhenTasked => return None,
            TaskLookup::NoTask => Err("this workspace has no task".to_owned()),
            TaskLookup::Unauthorised(cause) => Err(cause),
            TaskLookup::Governed(_, task) => match state.scope(&folder, &workspace, &task.authority) {
                Ok(scope) => Ok((task, scope)),
                Err(rejection) => Err(format!("the stored one is invalid: {}", rejection.message)),
            },
        };
        Some(TaskLimits { rules, task, folder, workspace, snapshots: state.snapshots.clone() })
    }

    /// Whether the agent has completed or blocked the workspace's task, so that nothing of its may go on running.
    pub fn is_frozen(&self, workspace: &str) -> bool {
        self.limits(workspace).is_some_and(|limits| limits.is_frozen())
    }
}

impl TaskLimits {
    pub fn scope(&self) -> Option<Arc<Scope>> {
        self.task.as_ref().ok().map(|(_, scope)| Arc::clone(scope))
    }

    pub fn is_frozen(&self) -> bool {
        self.task().is_some_and(|task| matches!(task.state, State::Blocked | State::Completed | State::ReviewPending))
    }

    pub fn is_for_subfolder(&self) -> bool {
        self.workspace != self.folder
    }

    /// For the model.
    pub fn in_words(&self) -> Option<String> {
        Some(self.task()?.limits_in_words(&self.folder, &self.workspace))
    }

    pub fn hold(&self, call: &AgentCall, assessment: &mut Assessment) {
        let progress = match &self.task {
            Ok((task, _)) => match &task.review.return_reason {
                Some(reason) if task.state == State::TaskAdmitted => Progress::Returned(reason),
                _ => Progress::At(task.state, &task.strays),
            },
            Err(cause) => Progress::NoAuthority(cause),
        };
        if let Some((task, snapshots)) = self.task().zip(self.snapshots.as_ref())
            && only_takes_back(snapshots, (&self.folder, task), &self.workspace, assessment)
        {
            assessment.violations.clear();
        }
        hold(call, progress, &self.rules, assessment);
    }

    /// What the sandbox keeps from a call that may do more than was read. Git is left free, as a merge that cannot write
    /// a file stops half way.
    pub fn read_only(&self, assessment: &Assessment) -> Vec<String> {
        let task = self.task().filter(|_| !assessment.complete && !assessment.checks_out);
        let places = task.iter().flat_map(|task| &task.read_only).map(|path| Path::new(&self.folder).join(path));
        let real = places.filter(|place| place.canonicalize().is_ok_and(|real| real == *place));
        let real = real.filter_map(|place| place.into_os_string().into_string().ok());
        // What a call names, the task or the person has allowed.
        real.filter(|path| !Places::is_changed_by(path, assessment)).collect()
    }

    fn task(&self) -> Option<&Task> {
        self.task.as_ref().ok().map(|(task, _)| &**task)
    }
}
