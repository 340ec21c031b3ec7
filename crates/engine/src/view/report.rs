//! The text of `/auto-report`: one session's decisions, in groups.

use std::collections::{BTreeMap, HashSet};

use warrant_authority::wording::{code_span, visible};
use warrant_authority::{Cause, Decider};
use warrant_store::{AuditEntry, Error, Filter, Record};

use crate::Engine;
use crate::audit::Outcome;

/// Bounds the time that a report holds the event loop.
const MAX_RECORDS: u32 = 5000;
const MAX_SHOWN_PER_GROUP: usize = 20;
const MAX_COMMAND_CHARS: usize = 200;
const MAX_WHY_CHARS: usize = 300;

/// In the order shown: what may still need the reader comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Group {
    Destroyed,
    TimedOut,
    Denied,
    Rejected,
    Unanswered,
    ByPerson,
    ByGrant,
    ByClassifier,
    ByMemory,
    ByRule,
    /// Written by a later release.
    Other,
}

impl Group {
    fn of(entry: &AuditEntry) -> Self {
        let is = |outcome: Outcome| entry.outcome == outcome.into_str();
        let allowed_by =
            |decider: Decider| is(Outcome::Allowed) && entry.decided_by.as_deref() == Some(decider.into_str());
        let groups = [
            (is(Outcome::Destroyed), Self::Destroyed),
            (is(Outcome::TimedOut), Self::TimedOut),
            (is(Outcome::Denied), Self::Denied),
            (is(Outcome::Rejected), Self::Rejected),
            (is(Outcome::Asked) || is(Outcome::Cancelled) || is(Outcome::Unavailable), Self::Unanswered),
            (allowed_by(Decider::Person), Self::ByPerson),
            (allowed_by(Decider::TaskGrant), Self::ByGrant),
            (allowed_by(Decider::Classifier), Self::ByClassifier),
            (allowed_by(Decider::Memory), Self::ByMemory),
            (allowed_by(Decider::Rule), Self::ByRule),
        ];
        groups.into_iter().find_map(|(fits, group)| fits.then_some(group)).unwrap_or(Self::Other)
    }

    fn title(self) -> &'static str {
        match self {
            Self::Destroyed => "Destroyed unsaved work",
            Self::TimedOut => "Refused, as nobody answered in time",
            Self::Denied => "Denied",
            Self::Rejected => "Rejected by you",
            Self::Unanswered => "Not answered",
            Self::ByPerson => "Allowed by you",
            Self::ByGrant => "Allowed with the task",
            Self::ByClassifier => "Allowed by the classifier",
            Self::ByMemory => "Allowed from session memory",
            Self::ByRule => "Allowed by rule",
            Self::Other => "Other",
        }
    }
}

/// Fails if the store cannot be read.
pub fn session_report(engine: &Engine, session: &str) -> Result<String, Error> {
    let store = engine.audit.store();
    let records =
        store.records(&Filter { session: Some(session.to_owned()), newest: Some(MAX_RECORDS), ..Filter::default() })?;
    let answered: HashSet<_> = records.iter().filter_map(|record| record.entry.answers).collect();
    // A question, its answer and the escalation that the answer covers are one decision.
    let is_decision = |it: &&Record| !answered.contains(&it.seq) && it.entry.cause != Cause::JustApproved.into_str();
    let mut groups = BTreeMap::<Group, Vec<&Record>>::new();
    for record in records.iter().filter(is_decision) {
        groups.entry(Group::of(&record.entry)).or_default().push(record);
    }

    let mut lines = vec![match groups.values().map(Vec::len).sum() {
        0 => "No decisions in this session yet.".to_owned(),
        1 => "1 decision in this session.".to_owned(),
        count if records.len() == MAX_RECORDS as usize => format!("The newest {count} decisions in this session."),
        count => format!("{count} decisions in this session."),
    }];
    for (group, records) in groups {
        lines.push(format!("\n{} ({})", group.title(), records.len()));
        let hidden = records.len().saturating_sub(MAX_SHOWN_PER_GROUP);
        if hidden > 0 {
            lines.push(format!("- {hidden} earlier, not shown"));
        }
        lines.extend(records.into_iter().skip(hidden).map(|record| line(record, session)));
    }
    Ok(lines.join("\n"))
}

fn line(Record { seq, entry, .. }: &Record, session: &str) -> String {
    let call = code_span(&format!("{}: {}", entry.tool, entry.command), MAX_COMMAND_CHARS);
    let by_child = if entry.session == session { "" } else { " (child agent)" };
    let line = format!("- #{seq} {call}{by_child}");
    if entry.cause == Cause::Routine.into_str() {
        return line;
    }
    let rules = if entry.rules.is_empty() { String::new() } else { format!(" [{}]", entry.rules.join(", ")) };
    format!("{line}\n  {}", code_span(&format!("{}{rules}", visible(&entry.why, MAX_WHY_CHARS)), usize::MAX))
}
