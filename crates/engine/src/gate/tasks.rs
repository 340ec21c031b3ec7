//! What a task adds to the life of a call, apart from gate 1's ruling.

use std::path::Path;

use warrant_authority::task;
use warrant_authority::wording::visible;
use warrant_policy::listed;

use super::approvals::Ticket;
use super::execution::Execution;
use crate::{Engine, Session};

const MAX_NAMES_CHARS: usize = 400;
/// Programs that leave a process running when their command ends.
const DETACHING: [&str; 9] =
    ["nohup", "setsid", "disown", "coproc", "tmux", "screen", "pm2", "start-process", "start-job"];

impl Engine {
    /// Whether a request must no longer wait for the person, as its task has been completed or blocked.
    pub fn withdraw(&mut self, ticket: Ticket, session: &Session) -> bool {
        let Some(asked) = self.asked(ticket).filter(|_| self.reader.governance.is_frozen(&session.workspace)) else {
            return false;
        };
        let Some(execution) = asked.source.execution.and_then(|id| self.executions.get_mut(&id)) else { return true };
        let violations = self.reader.read(&execution.call, session).assessment.violations;
        if !violations.is_empty() {
            execution.feedback = Some(task::denial(&execution.call, &violations));
        }
        !violations.is_empty()
    }

    /// After a call whose changes the snapshots may take for those of someone else.
    pub(super) fn note_if_unwatched(&self, execution: &Execution) {
        let (call, reading) = (&execution.call, &execution.reading);
        let may_change =
            !reading.assessment.complete || reading.assessment.effects.iter().any(|it| it.kind.may_change());
        let Some(limits) = reading.task.as_ref().filter(|_| may_change && !call.decoded.action.is_harmless()) else {
            return;
        };
        let is_unsaved = self.snapshotting.snapshots.is_none() || self.snapshotting.failure.is_some();
        // A session's snapshots cover only its own workspace.
        let may_leave = limits.is_for_subfolder() && (execution.has_full_access || call.escalation.is_some());
        let may_go_on = call.is_background || call.command().is_some_and(may_detach);
        if execution.has_started() && (is_unsaved || may_leave || may_go_on) {
            self.reader.governance.note_unwatched(&reading.context.workspace);
        }
    }
}

impl Execution {
    /// For the model.
    pub(super) fn task_denial(&self) -> String {
        let limits = self.reading.task.as_ref().and_then(|task| task.in_words()).map(|words| format!("\n{words}"));
        task::denial(&self.call, &self.reading.assessment.violations) + &limits.unwrap_or_default()
    }

    pub(super) fn outside_scope(&self) -> Vec<String> {
        self.reading.task.as_ref().map(|task| task.read_only(&self.reading.assessment)).unwrap_or_default()
    }

    /// For the model, if the output shows that the command tried to write outside the scope.
    pub(super) fn scope_note(&self, output: &str) -> Option<String> {
        let lowercase = output.to_lowercase();
        let complaints = ["read-only file system", "operation not permitted", "resource busy"];
        complaints.iter().find(|complaint| lowercase.contains(**complaint))?;
        let workspace = Path::new(&self.reading.context.workspace).canonicalize().ok()?;
        let relative = |path: String| Some(Path::new(&path).strip_prefix(&workspace).ok()?.to_str()?.to_owned());
        let met: Vec<_> =
            self.outside_scope().into_iter().filter_map(relative).filter(|it| output.contains(it)).collect();
        let limits = self.reading.task.as_ref().filter(|_| !met.is_empty())?.in_words()?;
        Some(format!(
            "dsh-warrant: the task keeps {} read-only. {limits} If a build must write there, escalate with \
             `needs-full-access` in the justification, which asks the user; or BLOCK the task and say what it needs.",
            visible(&listed(&met), MAX_NAMES_CHARS)
        ))
    }
}

/// Errs towards yes, which only means that fewer changes are taken for the user's.
fn may_detach(command: &str) -> bool {
    let plain = ["&&", ">&", "&>", "<&", "|&"].iter().fold(command.to_lowercase(), |text, it| text.replace(it, " "));
    plain.contains('&') || plain.split(|it: char| !it.is_alphanumeric() && it != '-').any(|it| DETACHING.contains(&it))
}
