//! What was refused in each open turn: to stop an agent that keeps retrying, and to tell the user when the turn ends.

use std::collections::{HashMap, VecDeque};

use warrant_authority::{Attempt, Cause, wording};

use super::execution::{Execution, Stage};
use crate::audit::{Gate, Outcome, RecordDraft};
use crate::notify::Mention;
use crate::{Engine, ExecutionId, Session};

/// The first refusal may be a slip. `Cause::Repeated` words this number.
const MAX_CARDS: usize = 2;
const MAX_KEPT: usize = 256;

/// By root session, so that a turn's refusals include those of its child agents.
#[derive(Debug, Default)]
pub(crate) struct Refusals(HashMap<String, TurnRefusals>);

#[derive(Debug, Default)]
pub(crate) struct TurnRefusals {
    pub count: usize,
    newest: VecDeque<Refused>,
}

#[derive(Debug)]
struct Refused {
    session: String,
    turn: Option<u32>,
    /// `None` if the agent was invited to try again.
    attempt: Option<Attempt>,
    had_card: bool,
    mention: Mention,
}

impl Refusals {
    /// Whether the call repeats one that the person has been shown often enough in this turn.
    pub fn are_cards_spent(&self, execution: &Execution, session: &Session) -> bool {
        self.0.contains_key(&session.root)
            && self.like(&execution.attempt(), session).filter(|earlier| earlier.had_card).count() >= MAX_CARDS
    }

    pub fn take(&mut self, root: &str) -> Option<TurnRefusals> {
        self.0.remove(root)
    }

    /// Adds a refusal, and returns its `text`, with the order to stop if the call was a retry.
    pub fn add(&mut self, session: &Session, attempt: Option<Attempt>, mention: Mention, mut text: String) -> String {
        if attempt.as_ref().is_some_and(|attempt| self.like(attempt, session).next().is_some()) {
            text = format!("{text}\n{}", wording::STOP_RETRYING);
        }
        let had_card = matches!(mention.outcome, Outcome::Rejected | Outcome::TimedOut);
        let refusals = self.0.entry(session.root.clone()).or_default();
        refusals.count += 1;
        if refusals.newest.len() == MAX_KEPT {
            // A flood of denials must not bring back a card.
            let oldest = refusals.newest.iter().position(|refused| !refused.had_card);
            refusals.newest.remove(oldest.unwrap_or(0));
        }
        let (session, turn) = (session.id.clone(), session.turn);
        refusals.newest.push_back(Refused { session, turn, attempt, had_card, mention });
        text
    }

    /// There are none if the host does not say which turn it is.
    fn like<'a>(&'a self, attempt: &'a Attempt, session: &'a Session) -> impl Iterator<Item = &'a Refused> {
        let all = self.0.get(&session.root).into_iter().flat_map(|refusals| &refusals.newest);
        all.filter(|earlier| earlier.session == session.id && earlier.turn.is_some() && earlier.turn == session.turn)
            .filter(|earlier| earlier.attempt.as_ref().is_some_and(|earlier| attempt.repeats(earlier)))
    }
}

impl TurnRefusals {
    /// Oldest first.
    pub fn mentions(&self) -> impl Iterator<Item = &Mention> {
        self.newest.iter().map(|refused| &refused.mention)
    }
}

impl Engine {
    /// The host has refused a running call's escalation without a request, as the session cannot ask. This records
    /// that, and sets the call's [`Engine::feedback`].
    pub fn refused_by_host(&mut self, id: ExecutionId, session: &Session) {
        let is_unheard = |it: &Execution| matches!(it.stage, Stage::Running { .. }) && it.call.escalation.is_some();
        if !session.can_ask && self.executions.get(&id).is_some_and(is_unheard) {
            self.contain(|engine| engine.deny_escalation(id, session, Cause::CannotAsk));
        }
    }

    pub(crate) fn deny_escalation(&mut self, id: ExecutionId, session: &Session, cause: Cause) {
        let Some(mut execution) = self.executions.remove(&id) else { return };
        execution.feedback = Some(self.record_denial(Gate::Approval, &execution, session, cause));
        execution.stage = Stage::Escalated;
        self.executions.insert(id, execution);
    }

    /// Returns the refusal for the model. A denial stands whether or not it could be recorded.
    pub(crate) fn record_denial(
        &mut self,
        gate: Gate,
        execution: &Execution,
        session: &Session,
        cause: Cause,
    ) -> String {
        let assessment = &execution.reading.assessment;
        let refusal = match cause {
            Cause::Task => execution.task_denial(),
            _ => wording::denial(cause, assessment, self.reader.permissions(session)),
        };
        let draft = RecordDraft::of_call(gate, session, &execution.call, assessment);
        self.audit.record(draft.decided(Outcome::Denied, cause, self.reader.machine.now()));

        let says_what_next = match cause {
            Cause::Changed | Cause::LacksSecret | Cause::Repeated => true,
            // A violation with no subject is of the task's state, which the agent is told to move on.
            Cause::Task => assessment.violations.iter().any(|violation| violation.subject.is_empty()),
            _ => false,
        };
        let mention = self.mention(&draft, Outcome::Denied, cause);
        self.refusals.add(session, (!says_what_next).then(|| execution.attempt()), mention, refusal)
    }
}
