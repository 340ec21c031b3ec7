//! Runs gate 1, and releases a call when it ends.

use serde::Serialize;
use warrant_authority::{CallRuling, Cause, Start, call_gate, wording};

use super::engine::Engine;
use super::execution::{Execution, Stage};
use super::reader::Reading;
use crate::audit::Gate;
use crate::protect::ProtectedEdit;
use crate::{ExecutionId, HostCall, Session};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, ts_rs::TS)]
#[must_use]
#[serde(tag = "kind", content = "reason", rename_all = "lowercase")]
pub enum Screening {
    Pass,
    /// With the question for the person.
    Ask(String),
    /// With the refusal for the model.
    Deny(String),
}

impl Engine {
    /// Gate 1, at the point where the host can still ask the person.
    pub fn screen(&mut self, call: impl HostCall, session: &Session) -> Screening {
        self.contain(|engine| engine.try_screen(call, session)).unwrap_or_else(|| after_fault(session))
    }

    /// The same, with what has been learnt of the call since.
    pub fn screen_again(&mut self, id: ExecutionId, session: &Session) -> Screening {
        let screening = self.contain(|engine| engine.executions.remove(&id).map(|it| engine.admit(id, it, session)));
        screening.flatten().unwrap_or_else(|| after_fault(session))
    }

    /// Gate 1 again, at the point that no other plugin can skip or overrule. Returns the refusal, if there is one.
    #[must_use]
    pub fn guard(&mut self, call: impl HostCall, session: &Session) -> Option<String> {
        self.contain(|engine| engine.try_guard(call, session)).unwrap_or_else(|| Some(wording::FAULT_DENIAL.to_owned()))
    }

    /// What a refused call's result must start with: the true cause, the rule, and what to do instead.
    pub fn feedback(&self, execution: ExecutionId) -> Option<&str> {
        self.executions.get(&execution)?.feedback.as_deref()
    }

    /// The last check before a file tool writes to the absolute `path`. Returns the refusal, if there is one.
    #[must_use]
    pub fn before_write(&mut self, id: ExecutionId, path: &str, session: &Session) -> Option<String> {
        let refusal = self.contain(|engine| {
            let cause = engine.executions.get(&id)?.protected_edit.objection(Some(path))?;
            let mut execution = engine.executions.remove(&id)?;
            let refusal = engine.deny(&mut execution, session, cause);
            engine.executions.insert(id, execution);
            Some(refusal)
        });
        refusal.unwrap_or_else(|| Some(wording::FAULT_DENIAL.to_owned()))
    }

    /// Releases a call. `is_completed` is false if it failed, or its shell was restarted.
    pub fn finish(&mut self, execution: ExecutionId, is_completed: bool) {
        let Some(execution) = self.executions.remove(&execution) else { return };
        self.check_rules_after(&execution);
        self.note_if_unwatched(&execution);
        if execution.call.start == Start::PersistentShell && execution.has_started() {
            // If the directory is not there, the `cd` failed.
            let is_reached = |directory: &String| is_completed && self.reader.machine.is_directory(directory);
            let directory = execution.reading.assessment.ends_in.filter(is_reached);
            self.reader.shells.move_to(&execution.session, directory);
        }
    }

    fn try_screen(&mut self, call: impl HostCall, session: &Session) -> Screening {
        let id = call.execution();
        self.note_running_calls();
        let execution = Execution::new(call.decode(), session, &self.reader);
        self.tell_of_rules(&execution.reading.context.rules, session);
        self.admit(id, execution, session)
    }

    fn admit(&mut self, id: ExecutionId, mut execution: Execution, session: &Session) -> Screening {
        let screening = match self.rule_on(&execution, session) {
            CallRuling::Pass => {
                execution.stage = Stage::Passed;
                Screening::Pass
            }
            CallRuling::Deny(cause) => Screening::Deny(self.deny(&mut execution, session, cause)),
            CallRuling::Ask(_) if self.refusals.are_cards_spent(&execution, session) => {
                Screening::Deny(self.deny(&mut execution, session, Cause::Repeated))
            }
            CallRuling::Ask(_) => {
                let Reading { context, assessment, .. } = &execution.reading;
                if assessment.changes_protected_path().is_some() {
                    execution.protected_edit = ProtectedEdit::of(&execution.call, context, &*self.reader.machine);
                }
                let question = wording::question(assessment, execution.call.escalation.as_ref());
                execution.stage = Stage::Questioned { question: question.clone(), about: execution.hash() };
                Screening::Ask(question)
            }
        };
        self.executions.insert(id, execution);
        screening
    }

    fn try_guard(&mut self, call: impl HostCall, session: &Session) -> Option<String> {
        let id = call.execution();
        let mut execution = match self.executions.remove(&id) {
            Some(mut screened) => {
                screened.reread(session, &self.reader);
                screened
            }
            None => Execution::new(call.decode(), session, &self.reader),
        };
        let admission = match (&execution.stage, self.rule_on(&execution, session)) {
            (Stage::Denied(refusal), _) => Err(refusal.clone()),
            (_, CallRuling::Deny(cause)) => Err(self.deny(&mut execution, session, cause)),
            (&Stage::Approved(about), _) if about == execution.hash() => {
                let objection = execution.protected_edit.objection(None);
                objection.map_or(Ok(Some(about)), |cause| Err(self.deny(&mut execution, session, cause)))
            }
            (Stage::Approved(_), _) | (Stage::Passed, CallRuling::Ask(_)) => {
                Err(self.deny(&mut execution, session, Cause::Changed))
            }
            (_, CallRuling::Ask(_)) => Err(self.deny(&mut execution, session, Cause::NotAsked)),
            (_, CallRuling::Pass) => Ok(None),
        };
        if let Ok(approved) = admission {
            (execution.stage, execution.is_approved) = (Stage::Running { approved }, approved.is_some());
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

    pub(crate) fn deny(&mut self, execution: &mut Execution, session: &Session, cause: Cause) -> String {
        let refusal = self.record_denial(Gate::Call, execution, session, cause);
        execution.stage = Stage::Denied(refusal.clone());
        execution.feedback = None;
        refusal
    }
}

fn after_fault(session: &Session) -> Screening {
    if session.can_ask {
        Screening::Ask(wording::FAULT_QUESTION.to_owned())
    } else {
        Screening::Deny(wording::FAULT_DENIAL.to_owned())
    }
}
