//! Writes each decision to the store, and turns the store's failures into warnings.

mod draft;
mod retention;

use sha2::{Digest, Sha256};
use warrant_authority::Cause;
use warrant_store::{AuditEntry, Store};

pub use self::draft::Outcome;
pub(crate) use self::draft::{Gate, Question, RecordDraft};
use self::retention::Retention;
use crate::secrets::Surveys;
use crate::{Log, Session};

const MAX_MASKED_BYTES: usize = 1 << 20;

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
    /// The webhook's address.
    hidden: Option<String>,
    retention: Retention,
}

impl Audit {
    pub fn open(store: Store, warnings: Log) -> Self {
        let mut audit = Self {
            store,
            warnings,
            failure: None,
            newest: 0,
            surveys: Surveys::default(),
            stopped: 0,
            hidden: None,
            retention: Retention::default(),
        };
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

    /// Keeps this text out of every record too.
    pub fn hide(&mut self, secret: Option<String>) {
        self.hidden = secret;
    }

    /// A command, masked as a record's would be.
    pub fn masked(&self, command: &str, workspace: &str) -> String {
        let command = self.without_known(command, workspace);
        warrant_secrets::mask_command(&command, MAX_MASKED_BYTES, &[])
    }

    /// The record's `seq`, or `None` if it could not be stored.
    pub fn record(&mut self, mut entry: AuditEntry) -> Option<i64> {
        self.stopped = self.stopped.saturating_add(Outcome::has_stopped(&entry).into());
        let masked = self.without_known(&entry.command, &entry.workspace);
        if masked != entry.command {
            (entry.sha256, entry.command) = (hex::encode(Sha256::digest(&masked)), masked);
        }
        entry.why = self.without_known(&entry.why, &entry.workspace);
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

    fn without_known(&self, text: &str, workspace: &str) -> String {
        let masked = self.surveys.of(workspace).known.mask(text);
        match &self.hidden {
            Some(secret) => masked.replace(secret, "***"),
            None => masked.into_owned(),
        }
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
