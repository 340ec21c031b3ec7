//! One session's audit records, as the panel and `/auto-report` tell them.

use serde::Serialize;
use warrant_authority::explanation::{Words, why_asked};
use warrant_authority::{Cause, Decider};
use warrant_policy::Risk;
use warrant_store::{AuditEntry, Error, Filter, Record};

use crate::Engine;
use crate::audit::Outcome;

/// Bounds the time that one request of the page holds the event loop.
const PAGE_RECORDS: usize = 250;

/// What came of a call. What may still need the reader comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, ts_rs::TS)]
#[serde(rename_all = "kebab-case")]
pub enum DecisionKind {
    Destroyed,
    TimedOut,
    Denied,
    Rejected,
    Unanswered,
    /// It has no answer yet.
    Asked,
    Warned,
    ByPerson,
    ByGrant,
    ByClassifier,
    ByMemory,
    ByRule,
    Routine,
    /// Written by a later release.
    Other,
}

#[derive(Clone, Debug, Serialize, ts_rs::TS)]
#[serde(rename_all = "camelCase")]
pub struct SessionDecision {
    pub seq: i64,
    /// Milliseconds since the Unix epoch.
    pub time: i64,
    pub kind: DecisionKind,
    pub is_dangerous: bool,
    pub is_by_child: bool,
    pub tool: String,
    /// Whole, with its secrets masked.
    pub command: String,
    /// As the audit has it, in English.
    pub why: String,
    /// Why the person was asked, if they were.
    pub why_asked: Option<Words>,
    pub rules: Vec<String>,
    /// The `seq` of the question that this answers, and so replaces.
    pub answers: Option<i64>,
    /// For a loss: the number of the change.
    pub change: Option<i64>,
}

#[derive(Debug, Serialize, ts_rs::TS)]
#[serde(rename_all = "camelCase")]
pub struct DecisionPage {
    /// Oldest first.
    pub decisions: Vec<SessionDecision>,
    /// The `after` of the next page.
    pub last: i64,
    pub has_more: bool,
}

impl DecisionPage {
    /// The first of the session's records that follow the `seq` given.
    pub fn of(engine: &Engine, session: &str, after: i64) -> Result<Self, Error> {
        let store = engine.audit.store();
        let mut seqs =
            store.search(&Filter { session: Some(session.to_owned()), after: Some(after), ..Filter::default() })?;
        let has_more = seqs.len() > PAGE_RECORDS;
        seqs.truncate(PAGE_RECORDS);
        let decisions = store.records_at(&seqs)?.into_iter().filter_map(|it| SessionDecision::of(it, session));
        Ok(Self { decisions: decisions.collect(), last: seqs.last().copied().unwrap_or(after), has_more })
    }
}

impl SessionDecision {
    /// `None` for an escalation that the answer before it covers, as the two are one decision.
    pub(super) fn of(Record { seq, entry, .. }: Record, session: &str) -> Option<Self> {
        let was_asked = entry.answers.is_some() || entry.outcome == Outcome::Asked.into_str();
        (entry.cause != Cause::JustApproved.into_str()).then(|| Self {
            seq,
            time: entry.time,
            kind: DecisionKind::of(&entry),
            is_dangerous: entry.risk == Risk::Dangerous.into_str(),
            is_by_child: entry.session != session,
            why_asked: entry.cause.parse().ok().filter(|_| was_asked).and_then(why_asked),
            tool: entry.tool,
            command: entry.command,
            why: entry.why,
            rules: entry.rules,
            answers: entry.answers,
            change: entry.change,
        })
    }
}

impl DecisionKind {
    fn of(entry: &AuditEntry) -> Self {
        let is = |outcome: Outcome| entry.outcome == outcome.into_str();
        let allowed_by =
            |decider: Decider| is(Outcome::Allowed) && entry.decided_by.as_deref() == Some(decider.into_str());
        let kinds = [
            (is(Outcome::Destroyed), Self::Destroyed),
            (is(Outcome::TimedOut), Self::TimedOut),
            (is(Outcome::Denied), Self::Denied),
            (is(Outcome::Rejected), Self::Rejected),
            (is(Outcome::Cancelled) || is(Outcome::Unavailable), Self::Unanswered),
            (is(Outcome::Asked), Self::Asked),
            (is(Outcome::Warned), Self::Warned),
            (allowed_by(Decider::Person), Self::ByPerson),
            (allowed_by(Decider::TaskGrant), Self::ByGrant),
            (allowed_by(Decider::Classifier), Self::ByClassifier),
            (allowed_by(Decider::Memory), Self::ByMemory),
            (allowed_by(Decider::Rule) && entry.cause == Cause::AllowRule.into_str(), Self::ByRule),
            (allowed_by(Decider::Rule), Self::Routine),
        ];
        kinds.into_iter().find_map(|(fits, kind)| fits.then_some(kind)).unwrap_or(Self::Other)
    }

    pub(super) fn is_allowed(self) -> bool {
        (Self::ByPerson..=Self::Routine).contains(&self)
    }
}
