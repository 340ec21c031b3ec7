//! Runs gate 2: matches an approval request to its call, consults the classifier, and asks the person.

use serde::Serialize;
use warrant_authority::classifier::{self, Reply, Verdict};
use warrant_authority::{
    ApprovalFacts, ApprovalRuling, Approver, CallHash, CallRuling, Cause, Narrowing, Tier, approval_gate,
    grant_would_allow, memory_would_allow,
};

use crate::audit::{Gate, Outcome, Question, RecordDraft};
use crate::gate::bounds::Offer;
use crate::gate::execution::Stage;
use crate::gate::masking::{mask_all, masks_code};
use crate::{Amendment, Engine, ExecutionId, Request, Session};

/// Names a request that waits for the classifier or the person.
pub type Ticket = i64;

/// What the host must do with an approval request.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, ts_rs::TS)]
#[must_use]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Step {
    /// Allow it once. The record is already stored.
    Allow,
    /// The same, but run it in the sandbox all the same, within [`Engine::bounds`].
    Narrow,
    /// Refuse it without a question. The record is already stored.
    Refuse,
    /// Put it to the person, then call [`Engine::answered`].
    Ask { ticket: Ticket },
    /// Put it to the model, then call [`Engine::classified`].
    Classify { ticket: Ticket, system: String, message: String },
}

#[derive(Debug)]
pub(crate) enum Pending {
    Classifier { escalation: Escalating, about: CallHash, draft: RecordDraft },
    Person(Asked),
}

/// A request that waits for the person's answer.
#[derive(Debug)]
pub(crate) struct Asked {
    pub target: AnswerTarget,
    pub question: Question,
    pub source: QuestionSource,
    pub amendment: Amendment,
}

/// Where a question comes from.
#[derive(Debug)]
pub(crate) struct QuestionSource {
    pub session: String,
    pub turn: Option<u32>,
    /// `None` unless it is certain which call is asking.
    pub execution: Option<ExecutionId>,
    /// What DSH or another plugin gave as its reason, if the question is not this engine's alone.
    pub remark: Option<String>,
    /// The call's hash when the person was asked, if "Allow this task" would allow the call.
    pub grantable: Option<CallHash>,
    /// The call would pass again if the person had it remembered.
    pub offers_memory: bool,
}

impl QuestionSource {
    fn new(session: &Session, execution: Option<ExecutionId>, remark: &str) -> Self {
        let remark = Some(remark.trim().to_owned()).filter(|remark| !remark.is_empty());
        Self {
            session: session.id.clone(),
            turn: session.turn,
            execution,
            remark,
            grantable: None,
            offers_memory: false,
        }
    }
}

/// A running call's request for its own escalation.
#[derive(Debug)]
pub(crate) struct Escalating {
    execution: ExecutionId,
    request: Request,
    /// What the person approved at gate 1.
    approved: Option<CallHash>,
    /// The places that the classifier was shown.
    shown: Option<Vec<String>>,
}

/// What an answer applies to.
#[derive(Clone, Copy, Debug)]
pub(crate) enum AnswerTarget {
    /// Gate 1's question.
    Call(ExecutionId, CallHash),
    /// An escalation in the Auto tier.
    Escalation(ExecutionId, CallHash),
    /// A request that is only recorded.
    Other,
}

impl Engine {
    /// Gate 2.
    pub fn request(&mut self, request: Request, session: &Session) -> Step {
        self.contain(|engine| engine.try_request(request, session))
            .unwrap_or_else(|| Step::Ask { ticket: self.next_ticket() })
    }

    /// Gate 2 again, with the classifier's reply and the facts as they are now. Never asks for another reply.
    pub fn classified(&mut self, ticket: Ticket, reply: &Reply, session: &Session) -> Step {
        let step = self.contain(|engine| match engine.pending.remove(&ticket)? {
            Pending::Classifier { escalation, about, .. } => engine.decide(escalation, Some((reply, about)), session),
            Pending::Person(_) => None,
        });
        step.flatten().unwrap_or_else(|| Step::Ask { ticket: self.next_ticket() })
    }

    fn try_request(&mut self, request: Request, session: &Session) -> Step {
        let mut namesakes = self.executions.iter().rev().filter(|(_, execution)| {
            execution.session == session.id
                && Some(&execution.call.id) == request.call.as_ref()
                && execution.call.tool() == request.tool
        });
        let Some((&id, execution)) = namesakes.next() else {
            let source = QuestionSource::new(session, None, &request.reason);
            return self.ask(
                RecordDraft::of_request(session, &request),
                Cause::NotAnEscalation,
                AnswerTarget::Other,
                source,
            );
        };
        // If two different calls run under one id, nothing says which of them is asking.
        let ambiguous =
            namesakes.any(|(_, older)| older.has_started() && older.call.digest() != execution.call.digest());
        let shown = (!ambiguous).then_some(id);
        let is_own_escalation = execution.call.escalation.as_ref().is_some_and(|it| it.reason == request.reason);
        let draft = |gate| RecordDraft::of_call(gate, session, &execution.call, &execution.reading.assessment);

        match (&execution.stage, self.rule_on(execution, session)) {
            (Stage::Questioned { question, about }, CallRuling::Ask(cause)) if request.reason.contains(question) => {
                let source = QuestionSource::new(session, shown, &request.reason.replacen(question, "", 1));
                self.ask(draft(Gate::Call), cause, AnswerTarget::Call(id, *about), source)
            }
            (&Stage::Running { approved }, _) if is_own_escalation && !ambiguous => self
                .decide(Escalating { execution: id, request, approved, shown: None }, None, session)
                .unwrap_or_else(|| Step::Ask { ticket: self.next_ticket() }),
            _ => {
                let source = QuestionSource::new(session, shown, &request.reason);
                self.ask(draft(Gate::Approval), Cause::NotAnEscalation, AnswerTarget::Other, source)
            }
        }
    }

    /// `reply` comes with the hash that the call had when the classifier was asked. Returns `None` if the call has
    /// ended.
    fn decide(&mut self, escalating: Escalating, reply: Option<(&Reply, CallHash)>, session: &Session) -> Option<Step> {
        let Escalating { execution: id, request, approved, shown } = &escalating;
        self.executions.get_mut(id)?.reread(session, &self.reader);
        let Offer { narrowing, places, obstacle } = self.offer(*id, request.held == Some(*id));
        let paths =
            (narrowing == Narrowing::Possible).then(|| places.iter().map(|it| it.path.clone()).collect::<Vec<_>>());

        let Self { reader, executions, memories, grants, refusals, .. } = self;
        let execution = executions.get_mut(id)?;
        (execution.stage, execution.obstacle) = (Stage::Escalated, obstacle);
        execution.reason_dangers =
            reader.assessor.assess_reason(&*reader.machine, &request.reason, &execution.reading.context);
        let (about, assessment) = (execution.hash(), execution.assessment());

        let (now, settings) = (reader.machine.now(), &reader.settings);
        let memory = memories.get(&session.id);
        let facts = ApprovalFacts {
            permissions: reader.permissions(session),
            escalation: Some(&assessment),
            just_approved: *approved == Some(about),
            to_full_access: execution.call.escalation.as_ref().is_some_and(|it| it.is_to_full_access),
            narrowing,
            granted: grants.as_ref().is_some_and(|grants| grants.cover(&session.id, session.turn)),
            user_message: request.user_message.as_deref(),
            remembered: memory.and_then(|memory| memory.recall(about, now, settings.session_memory_ttl_ms)),
            verdict: reply
                .map(|(reply, seen)| if seen == about && *shown == paths { reply.verdict() } else { Verdict::Stale }),
        };
        let in_auto_tier = facts.permissions.tier == Tier::Auto;
        let target = if in_auto_tier { AnswerTarget::Escalation(*id, about) } else { AnswerTarget::Other };
        let grantable = grant_would_allow(&facts, settings.rules()).then_some(about);
        let offers_memory = settings.session_memory && memory_would_allow(&facts, settings.rules());
        let source = QuestionSource { grantable, offers_memory, ..QuestionSource::new(session, Some(*id), "") };
        let draft = RecordDraft::of_call(Gate::Approval, session, &execution.call, &assessment)
            .noting(reply.and_then(|(reply, _)| reply.failure.as_deref()));

        let ruling = approval_gate(&facts, settings.rules());
        Some(match ruling {
            ApprovalRuling::Allow(cause) | ApprovalRuling::Narrow(cause) => {
                let is_narrowed = ruling == ApprovalRuling::Narrow(cause);
                let record = draft.clone().within(paths.filter(|_| is_narrowed)).decided(Outcome::Allowed, cause, now);
                if self.audit.record(record).is_none() {
                    return Some(self.ask(draft, Cause::Unrecorded, target, source));
                }
                execution.opened = is_narrowed.then_some(places);
                if cause == Cause::ClassifierApproved {
                    self.remember(session, about, Approver::Classifier, now);
                }
                if is_narrowed { Step::Narrow } else { Step::Allow }
            }
            // The classifier is left out too, or enough spellings would find one that it approves.
            _ if refusals.are_cards_spent(execution, session) => {
                self.deny_escalation(*id, session, Cause::Repeated);
                Step::Refuse
            }
            ApprovalRuling::Ask(cause) => self.ask(draft, cause, target, source),
            ApprovalRuling::Classify if masks_code(&execution.call, &execution.reading.survey.known) => {
                self.ask(draft, Cause::Malformed, target, source)
            }
            ApprovalRuling::Classify => {
                match classifier::message(
                    &execution.call,
                    &assessment,
                    &session.workspace,
                    paths.as_deref(),
                    facts.user_message,
                ) {
                    Some(mut message) => {
                        mask_all(&mut message, &execution.reading.survey.known);
                        let (message, escalating) = (message.to_string(), Escalating { shown: paths, ..escalating });
                        let system = settings.classifier_prompt.as_deref().unwrap_or(classifier::PROMPT).to_owned();
                        let ticket = self.wait_for(Pending::Classifier { escalation: escalating, about, draft });
                        Step::Classify { ticket, system, message }
                    }
                    None => self.ask(draft, Cause::TooLongToClassify, target, source),
                }
            }
        })
    }

    /// The person is asked whether or not that could be recorded.
    fn ask(&mut self, draft: RecordDraft, cause: Cause, target: AnswerTarget, source: QuestionSource) -> Step {
        let question = self.audit.ask(draft, cause, self.reader.machine.now());
        Step::Ask {
            ticket: self.wait_for(Pending::Person(Asked { target, question, source, amendment: Amendment::default() })),
        }
    }

    pub(crate) fn asked(&self, ticket: Ticket) -> Option<&Asked> {
        match self.pending.get(&ticket)? {
            Pending::Person(asked) => Some(asked),
            Pending::Classifier { .. } => None,
        }
    }

    pub(super) fn remember(&mut self, session: &Session, call: CallHash, approver: Approver, now: i64) {
        if self.reader.settings.session_memory {
            self.memories.entry(session.id.clone()).or_default().remember(call, approver, now);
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
