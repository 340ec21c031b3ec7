//! Turns decisions into audit entries, and the store's failures into warnings.

use sha2::{Digest, Sha256};
use warrant_authority::{AgentCall, Cause, Decider};
use warrant_dsh::patch::Patch;
use warrant_policy::{Assessment, Risk};
use warrant_store::{AuditEntry, Store};

use crate::gate::execution::Execution;
use crate::{Answer, Log, Request, Session};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Gate {
    Call,
    Approval,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Outcome {
    Allowed,
    Denied,
    Asked,
    Rejected,
    Cancelled,
    Unavailable,
    TimedOut,
    Warned,
}

impl Gate {
    fn as_str(self) -> &'static str {
        match self {
            Self::Call => "call",
            Self::Approval => "approval",
        }
    }
}

impl Outcome {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Allowed => "allowed",
            Self::Denied => "denied",
            Self::Asked => "asked",
            Self::Rejected => "rejected",
            Self::Cancelled => "cancelled",
            Self::Unavailable => "unavailable",
            Self::TimedOut => "timed-out",
            Self::Warned => "warned",
        }
    }
}

#[derive(Debug)]
pub(crate) struct Audit {
    store: Store,
    warnings: Log,
    /// The store's last failure, so that one that lasts is logged once.
    failure: Option<String>,
    /// The `seq` of the last record that this process wrote.
    newest: i64,
    keeps_records: bool,
}

impl Audit {
    pub fn open(store: Store, warnings: Log) -> Self {
        let mut audit = Self { store, warnings, keeps_records: true, ..Self::keeping_nothing() };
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

    /// For a replay, which allows nothing for real.
    pub fn keeping_nothing() -> Self {
        Self { store: Store::in_memory(), warnings: Log::default(), failure: None, newest: 0, keeps_records: false }
    }

    /// The record's `seq`, or `None` if it could not be stored.
    pub fn record(&mut self, entry: AuditEntry) -> Option<i64> {
        if !self.keeps_records {
            return Some(0);
        }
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

    /// Records a fault that bears on all of a session's calls, whether or not one of them is stopped for it.
    pub fn record_fault(&mut self, session: &Session, cause: Cause, fault: &str, now: i64) {
        let entry = AuditEntry { risk: Risk::Unknown.as_str().to_owned(), ..entry(Gate::Call, session, "", "") };
        self.record(RecordDraft { entry, findings: vec![fault.to_owned()] }.decided(Outcome::Warned, cause, now));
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

/// What all the records about one request have in common.
#[derive(Clone, Debug)]
pub(crate) struct RecordDraft {
    entry: AuditEntry,
    findings: Vec<String>,
}

impl RecordDraft {
    pub fn of_call(gate: Gate, session: &Session, execution: &Execution, assessment: &Assessment) -> Self {
        let call = &execution.call;
        let sha256 = call.command().map_or_else(|| call.digest().sha256, |command| Sha256::digest(command).into());
        let objections = || assessment.violations.iter().chain(&assessment.reasons);
        let messages: Vec<_> = assessment.rules.deciding().map(|found| found.message()).collect();
        let ids = assessment.rules.deciding().map(|found| found.rule.id.as_str());
        let entry = AuditEntry {
            sha256: hex::encode(sha256),
            command: recorded_text(call),
            escalation: call.escalation().map(|escalation| escalation.mode.to_owned()),
            risk: assessment.risk().as_str().to_owned(),
            rules: distinct(ids.chain(objections().map(|reason| reason.rule))),
            ..entry(gate, session, &execution.id, call.tool())
        };
        Self {
            entry,
            findings: distinct(messages.iter().chain(objections().map(|it| &it.message)).map(String::as_str)),
        }
    }

    /// For a request that matches no call.
    pub fn of_request(session: &Session, request: &Request) -> Self {
        let call = request.call.as_deref().unwrap_or_default();
        let entry = AuditEntry {
            risk: Risk::Unknown.as_str().to_owned(),
            ..entry(Gate::Approval, session, call, &request.tool)
        };
        Self { entry, findings: Vec::new() }.noting(Some(&request.reason))
    }

    pub fn noting(mut self, note: Option<&str>) -> Self {
        self.findings.splice(..0, note.filter(|note| !note.is_empty()).map(str::to_owned));
        self
    }

    pub fn decided(&self, outcome: Outcome, cause: Cause, time: i64) -> AuditEntry {
        let findings = self.findings.join("; ");
        AuditEntry {
            time,
            outcome: outcome.as_str().to_owned(),
            decided_by: Some(cause.decider().as_str().to_owned()),
            cause: cause.as_str().to_owned(),
            why: if findings.is_empty() {
                cause.in_words().to_owned()
            } else {
                format!("{}: {findings}", cause.in_words())
            },
            ..self.entry.clone()
        }
    }

    /// The call was cancelled while the classifier had it.
    pub fn abandoned(&self, time: i64) -> AuditEntry {
        AuditEntry { decided_by: None, ..self.decided(Outcome::Cancelled, Cause::ClassifierFailed, time) }
    }
}

/// A case that is before the person.
#[derive(Debug)]
pub(crate) struct Question {
    pub draft: RecordDraft,
    pub cause: Cause,
    /// `None` if it could not be recorded.
    seq: Option<i64>,
}

impl Question {
    /// An answer that has a cause of its own.
    pub fn allowed(&self, cause: Cause, time: i64) -> AuditEntry {
        AuditEntry { answers: self.seq, ..self.draft.decided(Outcome::Allowed, cause, time) }
    }

    pub fn answered(&self, answer: Answer, time: i64) -> AuditEntry {
        let (outcome, decider) = match answer {
            Answer::Allowed => (Outcome::Allowed, Some(Decider::Person)),
            Answer::Rejected => (Outcome::Rejected, Some(Decider::Person)),
            Answer::Cancelled => (Outcome::Cancelled, None),
            Answer::Unavailable => (Outcome::Unavailable, None),
            Answer::TimedOut => (Outcome::TimedOut, None),
        };
        let decided_by = decider.map(|decider| decider.as_str().to_owned());
        AuditEntry { decided_by, answers: self.seq, ..self.draft.decided(outcome, self.cause, time) }
    }
}

fn entry(gate: Gate, session: &Session, call: &str, tool: &str) -> AuditEntry {
    AuditEntry {
        session: session.id.clone(),
        root_session: session.root.clone(),
        turn: session.turn,
        workspace: session.workspace.clone(),
        call: call.to_owned(),
        tool: tool.to_owned(),
        gate: gate.as_str().to_owned(),
        ..AuditEntry::default()
    }
}

/// A file tool is recorded by its paths alone, as no masking could make a file's content safe to keep.
pub(crate) fn recorded_text(call: &AgentCall) -> String {
    match call.command().or(file_of(call)) {
        Some(text) => text.to_owned(),
        None if call.tool() == "apply_patch" => {
            Patch::parse(call.text("input").unwrap_or_default()).paths().collect::<Vec<_>>().join(", ")
        }
        None => call.arguments().to_string(),
    }
}

pub(crate) fn file_of(call: &AgentCall) -> Option<&str> {
    match call.tool() {
        "read" | "write" | "edit" => Some(call.text("file_path").unwrap_or_default()),
        "str_replace_editor" => Some(call.text("path").unwrap_or_default()),
        _ => None,
    }
}

/// The first few that differ, in order.
fn distinct<'a>(texts: impl Iterator<Item = &'a str>) -> Vec<String> {
    const MAX: usize = 32;
    let mut kept: Vec<String> = Vec::new();
    for text in texts {
        if kept.len() < MAX && !kept.iter().any(|known| known == text) {
            kept.push(text.to_owned());
        }
    }
    kept
}
