//! A binding is the record of an approval, or of a request for one, of one exact content for one version of a file.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::LedgerLine;

/// The version of a file that does not exist.
pub const ABSENT: &str = "absent";

const ID_PREFIX: &str = "ap-";
const NAMELESS: &str = "unknown";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr, ts_rs::TS)]
#[strum(serialize_all = "lowercase", const_into_str)]
#[serde(rename_all = "lowercase")]
pub enum Decision {
    Pending,
    Approved,
    Denied,
    Rejected,
    Revoked,
    Invalidated,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Identity {
    pub path: String,
    pub fingerprint: String,
    pub version: String,
}

impl Identity {
    /// A part that is missing, or is not text, is left empty.
    pub fn read(input: &Value) -> Self {
        let text = |key| input.get(key).and_then(Value::as_str).unwrap_or_default().to_owned();
        Self { path: text("path"), fingerprint: text("fingerprint"), version: text("version") }
    }

    fn is_complete(&self) -> bool {
        [&self.path, &self.fingerprint, &self.version].iter().all(|part| !part.trim().is_empty())
    }
}

/// What is put up for approval. `None` stands for a part that was given with the wrong type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Candidate {
    pub identity: Identity,
    pub constraints: Option<Vec<String>>,
    pub summary: Option<String>,
}

impl Candidate {
    pub fn read(input: &Value) -> Self {
        let given = |key| input.get(key).filter(|value| !value.is_null());
        Self {
            identity: Identity::read(input),
            constraints: given("constraints").map_or(Some(Vec::new()), |list| Vec::deserialize(list).ok()),
            summary: given("summary").map_or(Some(""), Value::as_str).map(str::to_owned),
        }
    }

    fn fault(&self, requires_constraints: bool) -> Option<&'static str> {
        if !self.identity.is_complete() || self.summary.is_none() {
            return Some("candidate identity incomplete");
        }
        let lacks_constraints = self.constraints.as_ref().is_none_or(|list| requires_constraints && list.is_empty());
        lacks_constraints.then_some("no constraints")
    }
}

/// What can be done to a binding.
#[derive(Clone, Copy, Debug)]
pub enum BindingAction<'a> {
    /// With the constraints as the approver saw them, or null.
    Approve(&'a Value),
    Deny,
    Revoke,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Binding {
    pub sequence: i64,
    pub identity: Identity,
    pub constraints: Vec<String>,
    pub summary: String,
    pub decision: Decision,
    pub committed_by: Option<String>,
}

impl Binding {
    /// Pending, or rejected if the candidate is at fault.
    pub fn new(sequence: i64, candidate: Candidate, requires_constraints: bool) -> (Self, LedgerLine) {
        let fault = candidate.fault(requires_constraints);
        let binding = Self {
            sequence,
            identity: candidate.identity,
            constraints: candidate.constraints.unwrap_or_default(),
            summary: candidate.summary.unwrap_or_default(),
            decision: if fault.is_some() { Decision::Rejected } else { Decision::Pending },
            committed_by: None,
        };
        let Identity { path, fingerprint, .. } = &binding.identity;
        let event = match fault {
            Some(reason) => LedgerLine::rejected(path, reason),
            None => LedgerLine::bound(&binding.id(), path, fingerprint),
        };
        (binding, event)
    }

    pub fn id(&self) -> String {
        Self::id_of(self.sequence)
    }

    pub fn id_of(sequence: i64) -> String {
        format!("{ID_PREFIX}{sequence}")
    }

    /// `None` unless `id` is spelled exactly as a binding's is.
    pub fn sequence_of(id: &str) -> Option<i64> {
        id.strip_prefix(ID_PREFIX)?.parse().ok().filter(|sequence| Self::id_of(*sequence) == id)
    }

    /// A verdict that does not fit the present decision changes nothing.
    pub fn decide(&mut self, action: BindingAction, who: &str) -> LedgerLine {
        let (id, who) = (self.id(), if who.trim().is_empty() { NAMELESS } else { who });
        let (decision, event) = match (action, self.decision) {
            (BindingAction::Approve(seen), Decision::Pending) if !self.has_constraints(seen) => {
                self.decision = Decision::Rejected;
                return LedgerLine::rejected(&id, "constraints changed");
            }
            (BindingAction::Approve(_), Decision::Pending) => {
                (Decision::Approved, LedgerLine::decided(&id, "approved", who))
            }
            (BindingAction::Deny, Decision::Pending) => (Decision::Denied, LedgerLine::decided(&id, "denied", who)),
            (BindingAction::Revoke, Decision::Approved) => (Decision::Revoked, LedgerLine::revoked(&id, who)),
            (BindingAction::Approve(_), present) => return LedgerLine::refused(&id, "approve", present),
            (BindingAction::Deny, present) => return LedgerLine::refused(&id, "deny", present),
            (BindingAction::Revoke, present) => return LedgerLine::refused(&id, "revoke", present),
        };
        (self.decision, self.committed_by) = (decision, Some(who.to_owned()));
        event
    }

    /// Takes the version that its path was seen to have. `None` if that changes nothing.
    pub fn observe(&mut self, version: &str) -> Option<LedgerLine> {
        let is_live = matches!(self.decision, Decision::Pending | Decision::Approved);
        (is_live && self.identity.version != version).then(|| {
            self.decision = Decision::Invalidated;
            LedgerLine::invalidated(&self.id())
        })
    }

    fn has_constraints(&self, seen: &Value) -> bool {
        seen.is_null() || Vec::<String>::deserialize(seen).is_ok_and(|seen| seen == self.constraints)
    }
}

/// Whether a candidate may be acted on. The variants hold the id of its binding.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub enum Check {
    Unbound,
    NotApproved(String, Decision),
    Stale(String),
    Approved(String),
}

impl Check {
    /// `newest` is the newest binding with the candidate's path and fingerprint.
    pub fn of(newest: Option<&Binding>, version: &str) -> Self {
        match newest {
            None => Self::Unbound,
            Some(it) if it.decision != Decision::Approved => Self::NotApproved(it.id(), it.decision),
            Some(it) if it.identity.version != version => Self::Stale(it.id()),
            Some(it) => Self::Approved(it.id()),
        }
    }

    pub fn id(&self) -> Option<&str> {
        match self {
            Self::Unbound => None,
            Self::NotApproved(id, _) | Self::Stale(id) | Self::Approved(id) => Some(id),
        }
    }

    pub fn decision(&self) -> &'static str {
        match self {
            Self::Unbound => "unbound",
            Self::NotApproved(_, decision) => decision.into_str(),
            Self::Stale(_) => "stale",
            Self::Approved(_) => "approved",
        }
    }

    pub fn reason(&self) -> String {
        match self {
            Self::Unbound => "no approval for this exact candidate".to_owned(),
            Self::NotApproved(id, _) => format!("binding {id} is not approved"),
            Self::Stale(_) => "candidate changed after the approval".to_owned(),
            Self::Approved(_) => String::new(),
        }
    }
}
