//! How a workspace's task stands, for programs and for `/task`.

use warrant_authority::task::{Authority, Enforce, State, Transition};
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
}

impl Governance {
    /// A task that cannot be acted on reads as `UNINITIALIZED`.
    pub fn snapshot(&self, workspace: &str) -> GovernanceSnapshot {
        let (workspace, mut state) = (resolved(workspace), self.lock());
        match state.look_up(&workspace) {
            TaskLookup::Governed(_, task) => GovernanceSnapshot {
                state: task.state,
                last_result: Some(task.last_result),
                authority: Some(task.authority),
                return_reason: task.review.return_reason,
            },
            TaskLookup::NoTask | TaskLookup::Unauthorised(_) => {
                let last_result = state.refusals.get(&workspace).cloned();
                GovernanceSnapshot { state: State::Uninitialized, last_result, authority: None, return_reason: None }
            }
        }
    }

    /// The task that the workspace's calls are held to. `None` while the guard is off.
    pub(crate) fn enforced(&self, workspace: &str) -> Option<(Enforce, TaskLookup)> {
        let mut state = self.lock();
        Some((state.guard.as_ref()?.enforce, state.look_up_for_calls(&resolved(workspace))))
    }

    /// The text of `/task`.
    pub fn describe(&self, workspace: &str) -> String {
        let mut state = self.lock();
        let enforce = state.guard.as_ref().map(|rules| rules.enforce);
        let mut lines = match state.look_up_for_calls(&resolved(workspace)) {
            TaskLookup::Governed(_, task) => describe(&task),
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

fn describe(Task { authority, state, last_result, review, .. }: &Task) -> Vec<String> {
    let list = |items: &[String]| match items {
        [] => "none".to_owned(),
        items => items.iter().map(|item| code(item)).collect::<Vec<_>>().join(", "),
    };
    let facts = [
        ("Source", Some(code(authority.task_reference.as_ref().unwrap_or(&authority.source)))),
        ("Allowed paths", Some(authority.allowed_paths.as_deref().map_or("any".to_owned(), list))),
        ("Protected branches", Some(list(&authority.protected_branches))),
        ("Candidate branch", authority.candidate_branch.as_deref().map(code)),
        ("Last refusal", last_result.outcome.as_ref().err().map(|error| code(&error.message))),
        ("Returned", review.return_reason.as_deref().map(code)),
        ("Accepted by", review.acceptance.as_ref().map(|acceptance| code(&acceptance.by))),
        ("Next action", Some(state.next_actions().join(" or ")).filter(|actions| !actions.is_empty())),
    ];
    let heading = format!("Task {} is {}.\n", code(&authority.task_id), state.into_str());
    let facts = facts.into_iter().filter_map(|(name, value)| Some(format!("- {name}: {}", value?)));
    std::iter::once(heading).chain(facts).collect()
}

fn code(text: &str) -> String {
    code_span(text, MAX_TEXT_CHARS)
}
