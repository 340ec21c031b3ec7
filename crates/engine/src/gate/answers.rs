//! Takes the end of a question: the person's answer, or the lack of one.

use warrant_authority::wording::{self, Refusal};
use warrant_authority::{Approver, CallHash, Cause, Tier};

use super::approvals::{AnswerTarget, Asked, Pending};
use super::execution::{Execution, Stage};
use crate::audit::Outcome;
use crate::{Amendment, Answer, Engine, ExecutionId, Session, Ticket};

impl Engine {
    /// Call it before [`Engine::answered`]. It replaces an earlier one. False if no such request waits for the person.
    pub fn amend_answer(&mut self, ticket: Ticket, amendment: Amendment) -> bool {
        let Some(Pending::Person(asked)) = self.pending.get_mut(&ticket) else { return false };
        asked.amendment = amendment;
        true
    }

    /// Records how a request ended. Returns the answer for the host: the same one, unless the person allowed
    /// something that has changed since, or that could not be checked for a change.
    #[must_use]
    pub fn answered(&mut self, ticket: Ticket, answer: Answer, session: &Session) -> Answer {
        let id = self.asked(ticket).and_then(Asked::execution);
        self.contain(|engine| engine.try_answered(ticket, answer, session)).unwrap_or_else(|| {
            if answer != Answer::Allowed {
                return answer;
            }
            if let Some(execution) = id.and_then(|id| self.executions.get_mut(&id)) {
                execution.feedback = Some(wording::FAULT_DENIAL.to_owned());
            }
            Answer::Rejected
        })
    }

    fn try_answered(&mut self, ticket: Ticket, answer: Answer, session: &Session) -> Answer {
        let is_too_late = answer == Answer::Allowed && self.withdraw(ticket, session);
        let (answer, now) = (if is_too_late { Answer::Cancelled } else { answer }, self.reader.machine.now());
        let asked = match self.pending.remove(&ticket) {
            Some(Pending::Person(asked)) => asked,
            Some(Pending::Classifier { draft, .. }) => {
                self.audit.record(draft.abandoned(now));
                return Answer::Cancelled;
            }
            None => return answer,
        };
        self.audit.record(asked.question.answered(answer, now));
        self.note_refusal(&asked, answer, session);

        let (AnswerTarget::Call(id, about) | AnswerTarget::Escalation(id, about)) = asked.target else { return answer };
        let Some(execution) = self.executions.get_mut(&id) else { return answer };
        if let (AnswerTarget::Call(..), Some(paths)) = (asked.target, &self.reader.protected) {
            execution.protected_edit.record(&**paths, &session.id, &execution.call, answer);
        }
        match (answer, asked.target) {
            (Answer::Cancelled | Answer::TimedOut | Answer::Unavailable, _) => {}
            (Answer::Rejected, _) => {
                if let Some(memory) = self.memories.get_mut(&session.id) {
                    memory.forget(about);
                }
            }
            // The guard comes next, and checks that the call is still the one approved.
            (Answer::Allowed, AnswerTarget::Call(..)) => execution.stage = Stage::Approved(about),
            (Answer::Allowed, _) => return self.approve_escalation(&asked, id, about, session),
        }
        answer
    }

    fn approve_escalation(&mut self, asked: &Asked, id: ExecutionId, about: CallHash, session: &Session) -> Answer {
        let Some(execution) = self.executions.get_mut(&id) else { return Answer::Rejected };
        execution.reread(session, &self.reader);
        if execution.hash() != about {
            self.deny_escalation(id, session, Cause::Changed);
            return Answer::Rejected;
        }
        execution.is_approved = true;
        if asked.source.offers_memory && asked.amendment.remember == Some(true) {
            self.remember(session, about, Approver::Person, self.reader.machine.now());
        }
        Answer::Allowed
    }

    fn note_refusal(&mut self, asked: &Asked, answer: Answer, session: &Session) {
        let message = asked.amendment.message.as_deref().map(str::trim).filter(|message| !message.is_empty());
        let (refusal, outcome) = match answer {
            Answer::Allowed | Answer::Cancelled => return,
            Answer::Rejected => (Refusal::Rejected(message), Outcome::Rejected),
            Answer::TimedOut => (Refusal::TimedOut, Outcome::TimedOut),
            Answer::Unavailable => (Refusal::NobodyToAsk, Outcome::Unavailable),
        };
        let cause = asked.question.cause;
        let mention = self.mention(&asked.question.draft, outcome, cause);
        let execution = asked.execution().and_then(|id| self.executions.get_mut(&id));
        let assessment = execution.as_deref().map(Execution::assessment).unwrap_or_default();
        // A person who writes to the agent is there, and may be asking for another try.
        let is_final = !matches!(refusal, Refusal::Rejected(Some(_)));
        let attempt = execution.as_deref().filter(|_| is_final).map(Execution::attempt);
        let first_time = wording::after_question(refusal, cause, &assessment);
        let text = self.refusals.add(session, attempt, mention, first_time.clone());
        // Outside the Auto tier, a plain no to DSH's own question is left to DSH, whose words are then true.
        let is_hosts =
            !matches!(asked.target, AnswerTarget::Call(..)) && self.reader.permissions(session).tier != Tier::Auto;
        let adds_nothing = is_hosts && refusal == Refusal::Rejected(None) && text == first_time;
        if let Some(execution) = execution.filter(|_| !adds_nothing) {
            execution.feedback = Some(text);
        }
    }
}

impl Asked {
    fn execution(&self) -> Option<ExecutionId> {
        match self.target {
            AnswerTarget::Call(id, _) | AnswerTarget::Escalation(id, _) => Some(id),
            AnswerTarget::Other => self.source.execution,
        }
    }
}
