//! Gate 2 at work: matching a request to its call, the classifier's turn, and the person's answer.

use warrant_authority::classifier::{self, Reply, Verdict};
use warrant_authority::{
    ApprovalFacts, ApprovalRuling, CallRuling, Cause, Fingerprint, Tier, approval_gate, grant_would_allow, wording,
};

use crate::audit::{Case, Gate, Outcome, Question};
use crate::execution::Stage;
use crate::{Answer, Engine, ExecutionId, Request, Session};

/// Names a request that waits for the classifier or the person.
pub type Ticket = i64;

/// What the host must do with an approval request.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub enum Step {
    /// Allow it once. The record is already stored.
    Allow,
    /// Put it to the person, then call [`Engine::answered`].
    Ask(Ticket),
    /// Put it to the model, then call [`Engine::classified`].
    Classify { ticket: Ticket, system: String, message: String },
}

#[derive(Debug)]
pub(crate) enum Pending {
    Classifier { escalation: Escalating, about: Fingerprint, case: Case },
    Person(Asked),
}

/// A request that is before the person.
#[derive(Debug)]
pub(crate) struct Asked {
    subject: Subject,
    pub question: Question,
    pub origin: Origin,
}

/// Where a question comes from.
#[derive(Debug)]
pub(crate) struct Origin {
    pub session: String,
    pub turn: Option<u32>,
    /// `None` unless it is certain which call is asking.
    pub execution: Option<ExecutionId>,
    /// What DSH or another plugin gave as its reason, if the question is not this engine's alone.
    pub remark: Option<String>,
    /// The call as it was when asked about, if a task grant would allow it.
    pub grantable: Option<Fingerprint>,
}

impl Origin {
    fn new(session: &Session, execution: Option<ExecutionId>, remark: &str) -> Self {
        let remark = Some(remark.trim().to_owned()).filter(|remark| !remark.is_empty());
        Self { session: session.id.clone(), turn: session.turn, execution, remark, grantable: None }
    }
}

/// A running call's request for its own escalation.
#[derive(Debug)]
pub(crate) struct Escalating {
    execution: ExecutionId,
    request: Request,
    /// What the person approved at gate 1.
    approved: Option<Fingerprint>,
}

/// What an answer applies to.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Subject {
    /// Gate 1's question.
    Call(ExecutionId, Fingerprint),
    /// An escalation in the Auto tier.
    Escalation(ExecutionId, Fingerprint),
    /// A request that is only recorded.
    Other,
}

impl Engine {
    /// Gate 2.
    pub fn request(&mut self, request: Request, session: &Session) -> Step {
        self.contain(|engine| engine.try_request(request, session)).unwrap_or_else(|| Step::Ask(self.next_ticket()))
    }

    /// Gate 2 again, with the classifier's reply and the facts as they are now. Never asks for another reply.
    pub fn classified(&mut self, ticket: Ticket, reply: &Reply, session: &Session) -> Step {
        let step = self.contain(|engine| match engine.pending.remove(&ticket)? {
            Pending::Classifier { escalation, about, .. } => engine.decide(escalation, Some((reply, about)), session),
            Pending::Person(_) => None,
        });
        step.flatten().unwrap_or_else(|| Step::Ask(self.next_ticket()))
    }

    /// Records how a request ended. Returns the answer for the host: the same one, unless the person allowed
    /// something that has changed since, or that could not be checked for a change.
    #[must_use]
    pub fn answered(&mut self, ticket: Ticket, answer: Answer, session: &Session) -> Answer {
        let unchecked = if answer == Answer::Allowed { Answer::Rejected } else { answer };
        self.contain(|engine| engine.try_answered(ticket, answer, session)).unwrap_or(unchecked)
    }

    fn try_request(&mut self, request: Request, session: &Session) -> Step {
        let mut namesakes = self.executions.iter().rev().filter(|(_, execution)| {
            execution.session == session.id
                && Some(&execution.id) == request.call.as_ref()
                && execution.call.tool() == request.tool
        });
        let Some((&id, execution)) = namesakes.next() else {
            let origin = Origin::new(session, None, &request.reason);
            return self.ask(Case::of_request(session, &request), Cause::NotAnEscalation, Subject::Other, origin);
        };
        // If two different calls run under one id, nothing says which of them is asking.
        let ambiguous =
            namesakes.any(|(_, older)| older.has_started() && older.call.substance() != execution.call.substance());
        let shown = (!ambiguous).then_some(id);
        let is_own_escalation = execution.call.escalation().is_some_and(|it| it.reason() == request.reason);
        let case = |gate| Case::of_call(gate, session, execution, &execution.reading.assessment);

        match (&execution.stage, self.rule_on(execution, session)) {
            (Stage::Questioned { question, about }, CallRuling::Ask(cause)) if request.reason.contains(question) => {
                let origin = Origin::new(session, shown, &request.reason.replacen(question, "", 1));
                self.ask(case(Gate::Call), cause, Subject::Call(id, *about), origin)
            }
            (&Stage::Running { approved }, _) if is_own_escalation && !ambiguous => self
                .decide(Escalating { execution: id, request, approved }, None, session)
                .unwrap_or_else(|| Step::Ask(self.next_ticket())),
            _ => {
                let origin = Origin::new(session, shown, &request.reason);
                self.ask(case(Gate::Approval), Cause::NotAnEscalation, Subject::Other, origin)
            }
        }
    }

    /// `reply` comes with the call as the classifier saw it. `None` if the call has ended.
    fn decide(
        &mut self,
        escalating: Escalating,
        reply: Option<(&Reply, Fingerprint)>,
        session: &Session,
    ) -> Option<Step> {
        let Self { judge, executions, memories, grants, .. } = self;
        let Escalating { execution: id, request, approved } = &escalating;
        let execution = executions.get_mut(id)?;
        execution.stage = Stage::Escalated;
        if reply.is_some() {
            execution.note_wait();
        }
        execution.reread(session, judge);

        execution.reason_dangers =
            judge.assessor.assess_reason(&*judge.machine, &request.reason, &execution.reading.context);
        let (about, assessment) = (execution.fingerprint(), execution.assessment());

        let (now, settings) = (judge.machine.now(), &judge.settings);
        let memory = memories.get(&session.id);
        let facts = ApprovalFacts {
            standing: judge.standing(session),
            escalation: Some(&assessment),
            just_approved: *approved == Some(about),
            to_full_access: execution.call.escalation().is_some_and(|it| it.is_to_full_access()),
            granted: grants.as_ref().is_some_and(|grants| grants.cover(&session.id, session.turn)),
            user_message: request.user_message.as_deref(),
            remembered: memory.is_some_and(|memory| memory.recalls(about, now, settings.session_memory_ttl_ms)),
            verdict: reply.map(|(reply, seen)| if seen == about { reply.verdict() } else { Verdict::Stale }),
        };
        let in_auto_tier = facts.standing.tier == Tier::Auto;
        let subject = if in_auto_tier { Subject::Escalation(*id, about) } else { Subject::Other };
        let grantable = grant_would_allow(&facts, settings.rules).then_some(about);
        let origin = Origin { grantable, ..Origin::new(session, Some(*id), "") };
        let case = Case::of_call(Gate::Approval, session, execution, &assessment)
            .noting(reply.and_then(|(reply, _)| reply.failure.as_deref()));

        Some(match approval_gate(&facts, settings.rules) {
            ApprovalRuling::Allow(cause) => {
                if self.audit.record(case.decided(Outcome::Allowed, cause, now)).is_none() {
                    return Some(self.ask(case, Cause::Unrecorded, subject, origin));
                }
                if cause == Cause::ClassifierApproved {
                    self.remember(session, about, now);
                }
                Step::Allow
            }
            ApprovalRuling::Ask(cause) => self.ask(case, cause, subject, origin),
            ApprovalRuling::Classify => {
                let (call, user_message) = (&execution.call, facts.user_message);
                match classifier::message(call, call.escalation()?, &assessment, &session.workspace, user_message) {
                    Some(message) => {
                        let system = settings.classifier_prompt.as_deref().unwrap_or(classifier::PROMPT).to_owned();
                        let ticket = self.wait_for(Pending::Classifier { escalation: escalating, about, case });
                        Step::Classify { ticket, system, message }
                    }
                    None => self.ask(case, Cause::TooLongToClassify, subject, origin),
                }
            }
        })
    }

    /// The person is asked whether or not that could be recorded.
    fn ask(&mut self, case: Case, cause: Cause, subject: Subject, origin: Origin) -> Step {
        let question = self.audit.ask(case, cause, self.judge.machine.now());
        Step::Ask(self.wait_for(Pending::Person(Asked { subject, question, origin })))
    }

    fn try_answered(&mut self, ticket: Ticket, answer: Answer, session: &Session) -> Answer {
        let now = self.judge.machine.now();
        let Asked { subject, question, origin } = match self.pending.remove(&ticket) {
            Some(Pending::Person(asked)) => asked,
            Some(Pending::Classifier { case, .. }) => {
                self.audit.record(case.abandoned(now));
                return Answer::Cancelled;
            }
            None => return answer,
        };
        self.audit.record(question.answered(answer, now));
        if answer == Answer::TimedOut
            && let Some(execution) = origin.execution.and_then(|id| self.executions.get_mut(&id))
        {
            execution.feedback = Some(wording::AFTER_TIMEOUT.to_owned());
        }

        let (Subject::Call(id, about) | Subject::Escalation(id, about)) = subject else { return answer };
        let Some(execution) = self.executions.get_mut(&id) else { return answer };
        execution.note_wait();
        if matches!(subject, Subject::Call(..)) {
            self.judge.decide_edits(execution, answer);
        }
        match (answer, subject) {
            (Answer::Cancelled | Answer::TimedOut, _) => {}
            (Answer::Rejected | Answer::Unavailable, _) => {
                execution.feedback = wording::after_refusal(&execution.assessment());
                if let Some(memory) = self.memories.get_mut(&session.id) {
                    memory.forget(about);
                }
            }
            // The guard comes next, and checks that the call is still the one approved.
            (Answer::Allowed, Subject::Call(..)) => execution.stage = Stage::Approved(about),
            (Answer::Allowed, _) => {
                execution.reread(session, &self.judge);
                if execution.fingerprint() != about {
                    let standing = self.judge.standing(session);
                    execution.feedback = Some(wording::denial(Cause::Changed, &execution.reading.assessment, standing));
                    self.audit.record(question.case.decided(Outcome::Denied, Cause::Changed, now));
                    return Answer::Rejected;
                }
                self.remember(session, about, now);
            }
        }
        answer
    }

    pub(crate) fn asked(&self, ticket: Ticket) -> Option<&Asked> {
        match self.pending.get(&ticket)? {
            Pending::Person(asked) => Some(asked),
            Pending::Classifier { .. } => None,
        }
    }

    fn remember(&mut self, session: &Session, call: Fingerprint, now: i64) {
        if self.judge.settings.session_memory {
            self.memories.entry(session.id.clone()).or_default().remember(call, now);
        }
    }

    fn wait_for(&mut self, pending: Pending) -> Ticket {
        let ticket = self.next_ticket();
        self.pending.insert(ticket, pending);
        ticket
    }

    fn next_ticket(&mut self) -> Ticket {
        self.last_ticket += 1;
        self.last_ticket
    }
}
