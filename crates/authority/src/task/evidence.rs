//! What is kept of a task's history. Only known fields are copied, so no provider's payload gets in.

use serde_json::{Value, json};

use super::{Authority, Rejection, State, TaskAction, Transition};
use crate::wording::visible;

const SCHEMA_VERSION: u32 = 1;
const MAX_NAME_CHARS: usize = 64;
const MAX_MESSAGE_CHARS: usize = 8192;

/// The names are part of the store's format: never change one.
#[derive(Clone, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(prefix = "governance/", const_into_str)]
pub enum Evidence {
    #[strum(serialize = "authority-observed")]
    Observed(Box<Authority>),
    #[strum(serialize = "authority-rejected")]
    Rejected { provider_kind: Option<String>, rejection: Rejection },
    #[strum(serialize = "lifecycle-transition")]
    Transition(Transition),
    /// An earlier release submitted the task without recording its files, and they have been recorded now.
    #[strum(serialize = "submission-bound")]
    Bound { fingerprint: String },
    #[strum(serialize = "task-accepted")]
    Accepted { by: String, fingerprint: String },
    #[strum(serialize = "task-returned")]
    Returned { reason: String },
    #[strum(serialize = "task-closed")]
    Closed,
}

impl Evidence {
    pub fn observed(snapshot: &Value) -> Result<Self, Rejection> {
        Authority::validate(snapshot).map(|authority| Self::Observed(Box::new(authority)))
    }

    /// From `{providerKind?, code, field?, message}`.
    pub fn rejected(error: &Value) -> Result<Self, Rejection> {
        let rejection = Rejection::read(error).ok_or_else(|| {
            Rejection::invalid("a rejection needs a message, and the code AUTHORITY_UNAVAILABLE or INVALID_AUTHORITY")
        })?;
        Ok(Self::of_rejection(error.get("providerKind").and_then(Value::as_str), rejection))
    }

    pub fn of_rejection(provider_kind: Option<&str>, rejection: Rejection) -> Self {
        Self::Rejected { provider_kind: provider_kind.map(|kind| visible(kind, MAX_NAME_CHARS)), rejection }
    }

    /// From a transition's result. A move that the lifecycle does not have cannot be recorded as made.
    pub fn transition(result: &Value) -> Result<Self, Rejection> {
        let text = |pointer| result.pointer(pointer)?.as_str();
        let read = || {
            let (from, action) = (State::try_from(text("/from")?).ok()?, TaskAction::try_from(text("/action")?).ok()?);
            let attempt = Transition::attempt(from.into_str(), action.into_str());
            if result.get("ok")?.as_bool()? {
                return (attempt.outcome == Ok(State::try_from(text("/to")?).ok()?)).then_some(attempt);
            }
            let code = visible(text("/error/code")?, MAX_NAME_CHARS);
            Some(attempt.refused(&code, visible(text("/error/message")?, MAX_MESSAGE_CHARS)))
        };
        read().map(Self::Transition).ok_or_else(|| Rejection::invalid("this is not the result of a transition"))
    }

    pub fn data(&self) -> Value {
        let fields = match self {
            Self::Observed(authority) => vec![("authority", json!(authority))],
            Self::Rejected { provider_kind, rejection } => vec![
                ("providerKind", json!(provider_kind)),
                ("code", json!(rejection.code)),
                ("field", json!(rejection.field)),
                ("message", json!(rejection.message)),
            ],
            Self::Transition(Transition { from, action, outcome }) => vec![
                ("ok", json!(outcome.is_ok())),
                ("from", json!(from)),
                ("action", json!(action)),
                ("to", json!(outcome.as_ref().ok())),
                ("error", json!(outcome.as_ref().err())),
            ],
            Self::Bound { fingerprint } => vec![("fingerprint", json!(fingerprint))],
            Self::Accepted { by, fingerprint } => vec![("by", json!(by)), ("fingerprint", json!(fingerprint))],
            Self::Returned { reason } => vec![("reason", json!(reason))],
            Self::Closed => Vec::new(),
        };
        let present = fields.into_iter().filter(|(_, value)| !value.is_null());
        present.chain([("schemaVersion", json!(SCHEMA_VERSION))]).collect()
    }
}
