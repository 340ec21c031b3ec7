//! Giving and ending grants. A grant is the person's choice of "Allow this task", which lasts for one turn.

use serde::Serialize;
use warrant_authority::{Cause, Tier};

use crate::gate::approvals::Asked;
use crate::{Engine, Session, Ticket};

/// Why "Allow this task" did nothing. The request, if there is one, still waits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ts_rs::TS)]
#[serde(rename_all = "kebab-case")]
pub enum GrantRefusal {
    /// No such request waits in this session's open turn.
    Stale,
    /// A grant would not allow this request, or grants are off.
    NotOffered,
    /// What the call would do changed while it waited.
    Changed,
    Unrecorded,
    Fault,
}

impl Engine {
    /// Switching them off ends every grant too.
    pub fn offer_grants(&mut self, is_on: bool) {
        self.grants = is_on.then(|| self.grants.take().unwrap_or_default());
    }

    pub fn end_turn(&mut self, session: &str) {
        if let Some(grants) = &mut self.grants {
            grants.end(session);
        }
    }

    /// The person takes "Allow this task" back. What it has allowed already runs on.
    pub fn end_grant(&mut self, session: &str) {
        self.grants.iter_mut().for_each(|grants| grants.end(session));
    }

    /// Answers a request with "Allow this task". Returns the requests that the host must now allow, their records
    /// stored: this one, and any that wait beside it and that the grant covers.
    pub fn grant(&mut self, ticket: Ticket, session: &Session) -> Result<Vec<Ticket>, GrantRefusal> {
        self.contain(|engine| engine.try_grant(ticket, session)).unwrap_or(Err(GrantRefusal::Fault))
    }

    pub(crate) fn offers_grant(&self, asked: &Asked) -> bool {
        let source = &asked.source;
        let execution = source.execution.and_then(|id| self.executions.get(&id));
        self.grants.is_some() && execution.is_some_and(|it| source.grantable == Some(it.hash()))
    }

    fn try_grant(&mut self, ticket: Ticket, session: &Session) -> Result<Vec<Ticket>, GrantRefusal> {
        let turn = session.turn.ok_or(GrantRefusal::Stale)?;
        self.allow_waiting(ticket, session, Cause::TaskAllowed)?;

        let mut others: Vec<_> = self.pending.keys().copied().collect();
        others.sort_unstable();
        others.retain(|&other| self.allow_waiting(other, session, Cause::TaskGrant).is_ok());

        self.grants.as_mut().ok_or(GrantRefusal::NotOffered)?.give(&session.id, turn);
        Ok([vec![ticket], others].concat())
    }

    fn allow_waiting(&mut self, ticket: Ticket, session: &Session, cause: Cause) -> Result<(), GrantRefusal> {
        let is_current = |asked: &&Asked| asked.source.session == session.id && asked.source.turn == session.turn;
        let asked = self.asked(ticket).filter(is_current).ok_or(GrantRefusal::Stale)?;
        // The preset can have been switched since the question was put.
        if !self.offers_grant(asked) || !matches!(self.reader.permissions(session).tier, Tier::Auto | Tier::Other) {
            return Err(GrantRefusal::NotOffered);
        }
        let (about, record) = (asked.source.grantable, asked.question.allowed(cause, self.reader.machine.now()));

        let execution = asked.source.execution.and_then(|id| self.executions.get_mut(&id));
        let execution = execution.ok_or(GrantRefusal::Stale)?;
        execution.reread(session, &self.reader);
        if about != Some(execution.hash()) {
            return Err(GrantRefusal::Changed);
        }
        self.audit.record(record).ok_or(GrantRefusal::Unrecorded)?;
        self.pending.remove(&ticket);
        Ok(())
    }
}
