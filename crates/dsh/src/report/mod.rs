//! The audit for people: the report of a period, and the list of decisions.

mod excerpt;
mod reader;

use std::collections::HashMap;
use std::path::Path;

use serde::Serialize;
use ts_rs::TS;
use warrant_authority::Cause;
use warrant_engine::{Decisions, Folders, Outcome, PeriodTally, WorkspaceReport};
use warrant_policy::{ConfigError, Risk};
use warrant_store::{AuditEntry, Filter, Record, Store};

pub use self::reader::RecordReader;
use crate::replay::proposals::{Answers, Habits, Proposal};

/// The causes of the questions that an allow rule would have answered.
const SAVED_BY_A_RULE: [Cause; 4] =
    [Cause::LongMessage, Cause::TooLongToClassify, Cause::ClassifierDeclined, Cause::ClassifierFailed];
/// A longer command is a script, which nobody runs again and again.
const MAX_HABIT_BYTES: usize = 4096;

#[derive(Debug, thiserror::Error)]
pub enum ReportError {
    #[error(transparent)]
    Store(#[from] warrant_store::Error),
    #[error(transparent)]
    Config(#[from] ConfigError),
}

#[derive(Debug, Serialize, TS)]
pub struct PeriodReport {
    /// Milliseconds since the Unix epoch.
    since: i64,
    workspaces: Vec<WorkspaceReport>,
    proposals: Vec<ProposedRule>,
    /// What could not be read, so that the report lacks it.
    problems: Vec<String>,
}

#[derive(Debug, Serialize, TS)]
struct ProposedRule {
    id: String,
    /// The command's leading words, or the file that is written.
    allows: String,
    /// How many it would have saved.
    questions: u64,
    /// A whole `[[rule]]`.
    toml: String,
}

/// A record with an excerpt in place of its command.
#[derive(Debug, Serialize, TS)]
pub struct ListedDecision {
    seq: i64,
    #[serde(flatten)]
    entry: AuditEntry,
}

impl PeriodReport {
    pub fn since(since: i64, folders: &Folders) -> Result<Self, ReportError> {
        let (store, mut reader) = (Store::at(Path::new(&folders.dsh_home)), RecordReader::new(folders)?);
        let (mut tally, mut questions) = (PeriodTally::default(), Questions::default());
        for record in Decisions::find(&store, &Filter { since: Some(since), ..Filter::default() })? {
            let record = record?;
            tally.add(&record, || reader.excerpt(&record.entry));
            questions.note(record.entry);
        }
        tally.add_tasks(&store)?;
        let problems = tally.add_changes(folders, since, excerpt::opening).err().map(|error| error.to_string());
        let proposals = questions.proposals(reader, &folders.home);
        Ok(Self { since, workspaces: tally.finish(), proposals, problems: problems.into_iter().collect() })
    }
}

impl ListedDecision {
    pub fn of(Record { seq, entry, .. }: Record, reader: &mut RecordReader) -> Self {
        Self { seq, entry: AuditEntry { command: reader.excerpt(&entry), ..entry } }
    }
}

/// How the questions about each call ended, by workspace, tool and command.
#[derive(Default)]
struct Questions(HashMap<[String; 3], Answers>);

impl Questions {
    fn note(&mut self, entry: AuditEntry) {
        let was_rejected = Outcome::Rejected.is_of(&entry);
        let was_avoidable = !was_rejected && SAVED_BY_A_RULE.iter().any(|cause| cause.into_str() == entry.cause);
        let could_be_allowed = entry.risk == Risk::Unknown.into_str() && !entry.command.is_empty();
        if could_be_allowed && (was_rejected || was_avoidable && entry.command.len() <= MAX_HABIT_BYTES) {
            let answers = self.0.entry([entry.workspace, entry.tool, entry.command]).or_default();
            answers.approvals += u64::from(was_avoidable);
            answers.was_rejected |= was_rejected;
        }
    }

    fn proposals(self, mut reader: RecordReader, home: &str) -> Vec<ProposedRule> {
        let mut calls: Vec<_> = self.0.into_iter().collect();
        calls.sort_by(|(one, _), (other, _)| one.cmp(other));
        let mut habits = Habits::default();
        for ([workspace, tool, command], answers) in calls {
            if let Some((session, call, assessment)) = reader.read(&workspace, &tool, &command) {
                habits.note(&session, &call, &assessment, answers);
            }
        }
        let proposals = habits.proposals(reader.dry_run, home, "asked about").into_iter();
        let rule = |Proposal { id, approvals, subject, toml }| ProposedRule {
            id,
            allows: subject,
            questions: approvals,
            toml,
        };
        proposals.map(rule).collect()
    }
}
