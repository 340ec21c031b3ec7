//! Gate 1 at work, and the end of a call.

use serde::Serialize;
use warrant_authority::{CallRuling, Cause, call_gate, task, wording};
use warrant_policy::Cwd;

use crate::audit::{Gate, Outcome, RecordDraft};
use crate::gate::execution::{Execution, Stage, Start};
use crate::{Engine, ExecutionId, RawCall, Session};

/// The persistent shell reports a timeout or an exit as a success whose text ends with this.
const SHELL_RESET: &str = "shell was reset; the next";

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[must_use]
#[serde(tag = "kind", content = "reason", rename_all = "lowercase")]
#[cfg_attr(feature = "types", derive(ts_rs::TS))]
pub enum Screening {
    Pass,
    /// With the question for the person.
    Ask(String),
    /// With the refusal for the model.
    Deny(String),
}

impl Engine {
    /// Gate 1, at the point where the host can still ask the person.
    pub fn screen(&mut self, call: RawCall, session: &Session) -> Screening {
        self.contain(|engine| engine.try_screen(call, session)).unwrap_or_else(|| {
            if session.can_ask {
                Screening::Ask(wording::FAULT_QUESTION.to_owned())
            } else {
                Screening::Deny(wording::FAULT_DENIAL.to_owned())
            }
        })
    }

    /// Gate 1 again, at the point that no other plugin can skip or overrule. Returns the refusal, if there is one.
    #[must_use]
    pub fn guard(&mut self, call: RawCall, session: &Session) -> Option<String> {
        self.contain(|engine| engine.try_guard(call, session)).unwrap_or_else(|| Some(wording::FAULT_DENIAL.to_owned()))
    }

    /// What to add to a failed call's result, so that the model learns the rule and what to do instead.
    pub fn feedback(&self, execution: ExecutionId) -> Option<&str> {
        self.executions.get(&execution)?.feedback.as_deref()
    }

    /// Releases a call. `output` is the end of its result, or `None` if it failed.
    pub fn finish(&mut self, execution: ExecutionId, output: Option<&str>) {
        let Some(execution) = self.executions.remove(&execution) else { return };
        self.check_rules_after(&execution);
        if execution.start == Start::PersistentShell && execution.has_started() {
            // A reset shell is back in the workspace, but a command can print that notice too.
            let completed = output.is_some_and(|output| !output.contains(SHELL_RESET));
            let ends_in = execution.reading.assessment.ends_in;
            // If the directory is not there, the `cd` failed. In a replay, it may have gone since.
            let is_there = |it: &String| self.reader.is_replay() || self.reader.machine.is_directory(it);
            let directory = ends_in.filter(|directory| completed && is_there(directory));
            self.reader.shells.insert(execution.session, directory.map_or(Cwd::Lost, Cwd::At));
        }
    }

    fn try_screen(&mut self, call: RawCall, session: &Session) -> Screening {
        let id = call.execution;
        self.note_running_calls();
        let mut execution = Execution::new(call, session, &self.reader);
        self.tell_of_rules(&execution.reading.context.rules, session);
        let screening = match self.rule_on(&execution, session) {
            CallRuling::Pass => {
                execution.stage = Stage::Passed;
                Screening::Pass
            }
            CallRuling::Deny(cause) => Screening::Deny(self.deny(&mut execution, session, cause)),
            CallRuling::Ask(_) => {
                self.reader.bind_edits(&mut execution);
                let question = wording::question(&execution.reading.assessment, execution.call.escalation());
                execution.stage = Stage::Questioned { question: question.clone(), about: execution.hash() };
                Screening::Ask(question)
            }
        };
        self.executions.insert(id, execution);
        screening
    }

    fn try_guard(&mut self, call: RawCall, session: &Session) -> Option<String> {
        let id = call.execution;
        let mut execution = match self.executions.remove(&id) {
            Some(mut screened) => {
                screened.reread(session, &self.reader);
                screened
            }
            None => Execution::new(call, session, &self.reader),
        };
        let admission = match (&execution.stage, self.rule_on(&execution, session)) {
            (Stage::Denied(refusal), _) => Err(refusal.clone()),
            (_, CallRuling::Deny(cause)) => Err(self.deny(&mut execution, session, cause)),
            (&Stage::Approved(about), _) if about == execution.hash() => {
                let objection = self.reader.objection_to_edits(&execution, None);
                objection.map_or(Ok(Some(about)), |cause| Err(self.deny(&mut execution, session, cause)))
            }
            (Stage::Approved(_), _) | (Stage::Passed, CallRuling::Ask(_)) => {
                Err(self.deny(&mut execution, session, Cause::Changed))
            }
            (_, CallRuling::Ask(_)) => Err(self.deny(&mut execution, session, Cause::NotAsked)),
            (_, CallRuling::Pass) => Ok(None),
        };
        if let Ok(approved) = admission {
            execution.stage = Stage::Running { approved };
        }
        self.executions.insert(id, execution);
        self.note_running_calls();
        admission.err()
    }

    pub(crate) fn rule_on(&self, execution: &Execution, session: &Session) -> CallRuling {
        let mut permissions = self.reader.permissions(session);
        // Under a task, turning the sandbox off does not hand the agent the means to lift the task.
        permissions.full_access &= execution.reading.context.scope.is_none();
        call_gate(&execution.reading.assessment, permissions, self.reader.settings.rules())
    }

    /// A denial stands whether or not it could be recorded.
    pub(crate) fn deny(&mut self, execution: &mut Execution, session: &Session, cause: Cause) -> String {
        let assessment = &execution.reading.assessment;
        let refusal = match cause {
            Cause::Task => task::denial(execution.call.tool(), &assessment.violations),
            _ => wording::denial(cause, assessment, self.reader.permissions(session)),
        };
        let draft = RecordDraft::of_call(Gate::Call, session, execution, assessment);
        self.audit.record(draft.decided(Outcome::Denied, cause, self.reader.machine.now()));
        execution.stage = Stage::Denied(refusal.clone());
        execution.feedback = None;
        refusal
    }
}
