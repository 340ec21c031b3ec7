//! Which calls a task lets run. What it forbids is added to the assessment's violations, so that both gates see it.

use serde::{Deserialize, Serialize};
use warrant_policy::{Assessment, Reason, Risk};

use super::{GuardRules, State};
use crate::AgentCall;
use crate::wording::visible;

pub const DENY_NO_AUTHORITY: &str = "GOVERNANCE_DENY_NO_AUTHORITY";
pub const DENY_NOT_RUNNING: &str = "GOVERNANCE_DENY_NOT_RUNNING";
pub const DENY_TERMINAL_STATE: &str = "GOVERNANCE_DENY_TERMINAL_STATE";
pub const DENY_UNPARSED: &str = "GOVERNANCE_DENY_UNPARSED";
pub const DENY_OUT_OF_SCOPE: &str = "GOVERNANCE_DENY_OUT_OF_SCOPE";
const DENY_PROTECTED_BRANCH: &str = "GOVERNANCE_DENY_PROTECTED_BRANCH";

/// The rule id of a call that may be a clean-up: it leaves the task's scope only where COMPLETE found changes. The
/// person is asked about it.
pub const UNDO: &str = "governance.undo";

const MAX_VIOLATIONS_SHOWN: usize = 5;
const MAX_MESSAGE_CHARS: usize = 1200;
const MAX_TOOL_CHARS: usize = 128;

/// How far a workspace's task has come.
#[derive(Clone, Copy, Debug)]
pub enum Progress<'a> {
    /// With the cause.
    NoAuthority(&'a str),
    /// With the changes for which COMPLETE was last refused.
    At(State, &'a Strays),
    /// Admitted again, with the reviewer's reason.
    Returned(&'a str),
}

/// Changes outside the task's scope.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Strays {
    pub paths: Vec<String>,
    pub branches: Vec<String>,
}

/// Sets the violations that the task's state gives the call. `assessment` must have been made with the task's scope.
pub fn hold(call: &AgentCall, progress: Progress, rules: &GuardRules, assessment: &mut Assessment) {
    match progress {
        Progress::At(State::Running, strays) => {
            mark_undo(strays, assessment);
        }
        _ if rules.is_harmless(call) => assessment.violations.clear(),
        _ => assessment.violations = vec![not_running(progress)],
    }
}

/// For the model. It starts with the code of the first violation.
pub fn denial(call: &AgentCall, violations: &[Reason]) -> String {
    let (mut findings, mut options) = (Vec::new(), Vec::new());
    for (index, violation) in violations.iter().take(MAX_VIOLATIONS_SHOWN).enumerate() {
        let code = if index == 0 { String::new() } else { format!(" [{}]", violation.rule) };
        findings.push(visible(&violation.message, MAX_MESSAGE_CHARS) + &code);
        if !options.contains(&violation.instead) {
            options.push(violation.instead);
        }
    }
    if violations.len() > MAX_VIOLATIONS_SHOWN {
        findings.push(format!("and {} more", violations.len() - MAX_VIOLATIONS_SHOWN));
    }
    let code = violations.first().map_or(DENY_UNPARSED, |violation| violation.rule);
    let hint = if code == DENY_UNPARSED { "" } else { call.task_hint };
    format!(
        "{code}: {} was denied: it {}. Instead, {}.{hint}",
        visible(call.tool(), MAX_TOOL_CHARS),
        findings.join("; "),
        options.join("; ")
    )
}

fn not_running(progress: Progress) -> Reason {
    let (rule, message, instead) = match progress {
        Progress::NoAuthority(cause) => (
            DENY_NO_AUTHORITY,
            format!("needs a task's authority, and {}", cause.trim_end_matches('.')),
            "only read, and tell the user; an agent cannot give itself a task",
        ),
        Progress::Returned(reason) => (
            DENY_NOT_RUNNING,
            format!("may only run while the task is RUNNING, and its reviewer has returned it, saying: {reason}"),
            "call governance_transition with RUN, and do what the reviewer asks",
        ),
        Progress::At(state, _) => {
            let (rule, instead) = match state {
                State::Blocked | State::Completed => {
                    (DENY_TERMINAL_STATE, "call governance_transition with SUBMIT_REVIEW, and report to the user")
                }
                State::ReviewPending => (DENY_TERMINAL_STATE, "stop, and leave the work to its reviewer"),
                State::TaskAdmitted => (DENY_NOT_RUNNING, "call governance_transition with RUN"),
                _ => (DENY_NOT_RUNNING, "call governance_transition with ADMIT_TASK, then with RUN"),
            };
            (rule, format!("may only run while the task is RUNNING, and the task is {}", state.into_str()), instead)
        }
    };
    Reason { rule, risk: Risk::Dangerous, message, subject: String::new(), instead, span: None }
}

/// The text cannot show that a change restores what was there, so the person judges that.
fn mark_undo(strays: &Strays, assessment: &mut Assessment) {
    let pushes = assessment.pushes;
    let was_named = |violation: &Reason| match violation.rule {
        DENY_OUT_OF_SCOPE => strays.paths.iter().any(|path| path.trim_end_matches('/') == violation.subject),
        DENY_PROTECTED_BRANCH => {
            !pushes && strays.branches.iter().any(|name| name == violation.subject.trim_start_matches("refs/heads/"))
        }
        _ => false,
    };
    if assessment.violations.iter().all(was_named) {
        let undoing = assessment.violations.iter().map(|violation| Reason {
            rule: UNDO,
            message: format!("{}; COMPLETE found it changed, and that change may be yours", violation.message),
            instead: "leave the change, BLOCK the task and say why",
            ..violation.clone()
        });
        assessment.reasons.splice(..0, undoing);
    }
}
