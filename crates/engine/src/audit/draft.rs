//! What the audit says of a request, from the question to the answer.

use sha2::{Digest, Sha256};
use warrant_authority::{AgentCall, Cause, Decider};
use warrant_policy::{Assessment, Risk, is_credential_name, listed};
use warrant_secrets::secrets_in;
use warrant_store::AuditEntry;

use crate::{Answer, Request, Session};

#[derive(Clone, Copy, Debug, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase", const_into_str)]
pub(crate) enum Gate {
    Call,
    Approval,
    Snapshot,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case", const_into_str)]
pub enum Outcome {
    Allowed,
    Denied,
    Asked,
    Rejected,
    Cancelled,
    Unavailable,
    TimedOut,
    Warned,
    /// The call ran, and unsaved work went.
    Destroyed,
    Undone,
}

impl Outcome {
    /// Those of a call that did not run.
    pub const STOPPED: [Self; 5] = [Self::Denied, Self::Rejected, Self::Cancelled, Self::Unavailable, Self::TimedOut];

    pub fn is_of(self, entry: &AuditEntry) -> bool {
        entry.outcome == self.into_str()
    }

    pub fn has_stopped(entry: &AuditEntry) -> bool {
        Self::STOPPED.iter().any(|outcome| outcome.is_of(entry))
    }
}

/// The fields that all the records about one request share. Each record adds its outcome and its cause.
#[derive(Clone, Debug)]
pub(crate) struct RecordDraft {
    entry: AuditEntry,
    findings: Vec<String>,
}

impl RecordDraft {
    pub fn of_call(gate: Gate, session: &Session, call: &AgentCall, assessment: &Assessment) -> Self {
        let text = call.recorded_text();
        // The content of a file is not stored, but its hash would let a short secret in it be guessed.
        let may_hold_secret = || {
            let arguments = call.decoded.arguments.to_string();
            text.split([',', '/']).any(|name| is_credential_name(name, false))
                || !secrets_in(&arguments, arguments.len()).is_empty()
        };
        let is_of_text = call.command().is_some() || may_hold_secret();
        let sha256 = if is_of_text { Sha256::digest(&text).into() } else { call.digest().sha256 };
        let objections = || assessment.violations.iter().chain(&assessment.reasons);
        let messages: Vec<_> = assessment.rules.deciding().map(|found| found.message()).collect();
        let ids = assessment.rules.deciding().map(|found| found.rule.id.as_str());
        let entry = AuditEntry {
            sha256: hex::encode(sha256),
            command: text,
            escalation: call.escalation.as_ref().map(|escalation| escalation.mode.clone()),
            risk: assessment.risk().into_str().to_owned(),
            rules: distinct(ids.chain(objections().map(|reason| reason.rule))),
            ..entry(gate, session, &call.id, call.tool())
        };
        Self {
            entry,
            findings: distinct(messages.iter().chain(objections().map(|it| &it.message)).map(String::as_str)),
        }
    }

    /// For a request that matches no call.
    pub fn of_request(session: &Session, request: &Request) -> Self {
        let call = request.call.as_deref().unwrap_or_default();
        let entry = entry(Gate::Approval, session, call, &request.tool);
        Self { entry, findings: Vec::new() }.noting(Some(&request.reason))
    }

    /// For a fault that is about no one call.
    pub fn of_fault(session: &Session, fault: &str) -> Self {
        Self { entry: entry(Gate::Call, session, "", ""), findings: vec![fault.to_owned()] }
    }

    /// For an undo, which is of no session.
    pub fn of_undo(workspace: &str, command: &str) -> Self {
        let [workspace, command, tool, gate, risk] =
            [workspace, command, "undo", Gate::Snapshot.into_str(), Risk::Routine.into_str()].map(str::to_owned);
        Self {
            entry: AuditEntry { workspace, command, tool, gate, risk, ..AuditEntry::default() },
            findings: Vec::new(),
        }
    }

    /// Tells of these paths in place of the call's reasons. `change` is the number by which it can be undone.
    pub fn about_paths(self, paths: Vec<String>, change: Option<i64>) -> Self {
        let remedy = change.map(|number| format!("`dsh-warrant undo {number}` takes it back"));
        let findings = std::iter::once(listed(&paths)).chain(remedy).collect();
        Self { entry: AuditEntry { paths: Some(paths), change, ..self.entry }, findings }
    }

    /// For an approval that keeps the call in the sandbox.
    pub fn within(mut self, places: Option<Vec<String>>) -> Self {
        self.entry.places = places;
        self
    }

    pub fn noting(mut self, note: Option<&str>) -> Self {
        self.findings.splice(..0, note.filter(|note| !note.is_empty()).map(str::to_owned));
        self
    }

    /// Its secrets are not masked yet.
    pub fn entry(&self) -> &AuditEntry {
        &self.entry
    }

    pub fn decided(&self, outcome: Outcome, cause: Cause, time: i64) -> AuditEntry {
        let findings = self.findings.join("; ");
        AuditEntry {
            time,
            outcome: outcome.into_str().to_owned(),
            decided_by: Some(cause.decider().into_str().to_owned()),
            cause: cause.into_str().to_owned(),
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

/// A request that was put to the person, and waits for the answer.
#[derive(Debug)]
pub(crate) struct Question {
    pub draft: RecordDraft,
    pub cause: Cause,
    /// `None` if it could not be recorded.
    pub(super) seq: Option<i64>,
}

impl Question {
    /// For an approval whose cause is not the question's, as with "Allow this task".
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
        let decided_by = decider.map(|decider| decider.into_str().to_owned());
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
        gate: gate.into_str().to_owned(),
        risk: Risk::Unknown.into_str().to_owned(),
        ..AuditEntry::default()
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
