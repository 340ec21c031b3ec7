//! How a workspace's task stands, for programs and for `/task`.

use warrant_authority::task::{Authority, Enforce, State, TaskStage, Transition};
use warrant_authority::wording::code_span;

use super::Governance;
use super::lookup::TaskLookup;
use super::task::{Task, resolved};

const MAX_TEXT_CHARS: usize = 2000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GovernanceSnapshot {
    pub state: State,
    pub last_result: Option<Transition>,
    pub authority: Option<Authority>,
    /// Why the reviewer sent the work back, until it is submitted again.
    pub return_reason: Option<String>,
    pub stage: Option<TaskStage>,
    /// Where the allowed paths start.
    pub folder: String,
    /// For the model.
    pub limits_in_words: Option<String>,
}

impl Governance {
    /// A task that cannot be acted on reads as `UNINITIALIZED`.
    pub fn snapshot(&self, workspace: &str) -> GovernanceSnapshot {
        let (folder, mut state) = (self.folder_of(workspace), self.lock());
        match state.look_up(&folder) {
            TaskLookup::Governed(_, task) => GovernanceSnapshot {
                state: task.state,
                stage: Some(task.stage()),
                limits_in_words: Some(task.limits_in_words(&folder, &resolved(workspace))),
                folder,
                last_result: Some(task.last_result),
                authority: Some(task.authority),
                return_reason: task.review.return_reason,
            },
            TaskLookup::NoTask | TaskLookup::Unauthorised(_) => {
                let last_result = state.refusals.get(&folder).cloned();
                let (state, (authority, return_reason, stage, limits_in_words)) =
                    (State::Uninitialized, Default::default());
                GovernanceSnapshot { state, last_result, authority, return_reason, stage, folder, limits_in_words }
            }
        }
    }

    /// The task that the workspace's calls are held to. `None` while the guard is off.
    pub(crate) fn enforced(&self, workspace: &str) -> Option<(Enforce, TaskLookup)> {
        let (folder, mut state) = (self.folder_of(workspace), self.lock());
        Some((state.guard.as_ref()?.enforce, state.look_up_for_calls(&folder)))
    }

    /// The text of `/task`.
    pub fn describe(&self, workspace: &str) -> String {
        let (folder, mut state) = (self.folder_of(workspace), self.lock());
        let enforce = state.guard.as_ref().map(|rules| rules.enforce);
        let mut lines = match state.look_up_for_calls(&folder) {
            TaskLookup::Governed(_, task) => describe(&task, Some(&*folder).filter(|it| *it != resolved(workspace))),
            TaskLookup::Unauthorised(cause) => vec![format!("The task has no authority: {}", code(&cause))],
            TaskLookup::NoTask => {
                let held = if enforce == Some(Enforce::Always) { ", so the agent can only read" } else { "" };
                vec![format!("This workspace has no task{held}. Start one with `dsh-warrant task start`.")]
            }
        };
        if enforce.is_none() {
            lines.push("\nThe guard row is off, so no call is held to a task.".to_owned());
        }
        lines.join("\n")
    }
}

/// `folder` is given if it is not the session's own.
fn describe(task: &Task, folder: Option<&str>) -> Vec<String> {
    let Task { authority, last_result, review, .. } = task;
    let list = |items: &[String]| match items {
        [] => "none".to_owned(),
        items => items.iter().map(|item| code(item)).collect::<Vec<_>>().join(", "),
    };
    let facts = [
        ("Source", Some(code(authority.task_reference.as_ref().unwrap_or(&authority.source)))),
        ("Folder", folder.map(code)),
        ("Allowed paths", Some(authority.allowed_paths.as_deref().map_or("any".to_owned(), list))),
        ("Protected branches", Some(list(&authority.protected_branches))),
        ("Candidate branch", authority.candidate_branch.as_deref().map(code)),
        ("Last refusal", last_result.outcome.as_ref().err().map(|error| code(&error.message))),
        ("Returned", review.return_reason.as_deref().map(code)),
        ("Accepted by", review.acceptance.as_ref().map(|acceptance| code(&acceptance.by))),
        ("Next", Some(task.next_step().to_owned())),
    ];
    let heading = format!("Task {} is {}.\n", code(&authority.task_id), task.stage());
    let facts = facts.into_iter().filter_map(|(name, value)| Some(format!("- {name}: {}", value?)));
    std::iter::once(heading).chain(facts).collect()
}

fn code(text: &str) -> String {
    code_span(text, MAX_TEXT_CHARS)
}
