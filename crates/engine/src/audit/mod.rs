//! Writes each decision to the store, and turns the store's failures into warnings.

mod draft;

use std::borrow::Cow;

use sha2::{Digest, Sha256};
use warrant_authority::Cause;
use warrant_store::{AuditEntry, Store};

pub use self::draft::Outcome;
pub(crate) use self::draft::{Gate, Question, RecordDraft};
use crate::secrets::Surveys;
use crate::{Log, Session};

#[derive(Debug)]
pub(crate) struct Audit {
    store: Store,
    warnings: Log,
    /// The store's last failure, so that one that lasts is logged once.
    failure: Option<String>,
    /// The `seq` of the last record that this process wrote.
    newest: i64,
    surveys: Surveys,
    /// How many calls this process has stopped, whether or not that could be recorded.
    pub stopped: u32,
}

impl Audit {
    pub fn open(store: Store, warnings: Log) -> Self {
        let mut audit = Self { store, warnings, failure: None, newest: 0, surveys: Surveys::default(), stopped: 0 };
        let was_blank = audit.store.is_blank();
        let prepared = audit.store.prepare();
        if audit.watch(prepared).is_some() {
            audit.store.complete_index_in_background();
            if was_blank {
                audit.warn("the audit store's file was empty, so a new chain begins.".to_owned());
            }
        }
        audit
    }

    /// Keeps the secrets that these surveys find out of every record.
    pub fn masking(self, surveys: Surveys) -> Self {
        Self { surveys, ..self }
    }

    /// The record's `seq`, or `None` if it could not be stored.
    pub fn record(&mut self, mut entry: AuditEntry) -> Option<i64> {
        self.stopped = self.stopped.saturating_add(Outcome::has_stopped(&entry).into());
        let known = &self.surveys.of(&entry.workspace).known;
        if let Cow::Owned(masked) = known.mask(&entry.command) {
            (entry.sha256, entry.command) = (hex::encode(Sha256::digest(&masked)), masked);
        }
        entry.why = known.mask(&entry.why).into_owned();
        let appended = self.store.append(entry);
        let seq = self.watch(appended)?;
        if seq <= std::mem::replace(&mut self.newest, seq) {
            self.warn(format!("the audit store was deleted or replaced; its chain goes on from record {seq}."));
        }
        Some(seq)
    }

    pub fn ask(&mut self, draft: RecordDraft, cause: Cause, now: i64) -> Question {
        Question { seq: self.record(draft.decided(Outcome::Asked, cause, now)), draft, cause }
    }

    /// Records a fault that affects all of a session's calls, such as a broken rules file.
    pub fn record_fault(&mut self, session: &Session, cause: Cause, fault: &str, now: i64) {
        self.record(RecordDraft::of_fault(session, fault).decided(Outcome::Warned, cause, now));
    }

    pub fn store(&self) -> &Store {
        &self.store
    }

    pub fn failure(&self) -> Option<&str> {
        self.failure.as_deref()
    }

    pub fn warn(&self, warning: String) {
        self.warnings.write(&warning);
    }

    fn watch<T>(&mut self, result: Result<T, warrant_store::Error>) -> Option<T> {
        let failure = result.as_ref().err().map(ToString::to_string);
        if failure != self.failure {
            self.warn(match &failure {
                Some(failure) => format!("{failure}. Until it works, nothing is recorded or approved automatically."),
                None => "the audit store works again.".to_owned(),
            });
            self.failure = failure;
        }
        result.ok()
    }
}
