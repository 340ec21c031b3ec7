//! The lines of the ledger. Programs read them, so their wording never changes.

use super::Decision;
use crate::wording::visible;

const MAX_LINE_CHARS: usize = 8192;

/// Always one line: a newline in a path or a name shows as an escape.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct LedgerLine(String);

impl LedgerLine {
    fn new(line: &str) -> Self {
        Self(visible(line, MAX_LINE_CHARS))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn activated(domain: &str) -> Self {
        Self::new(&format!("activated (domain={domain})"))
    }

    pub fn disabled() -> Self {
        Self::new("disabled (enabled=false)")
    }

    pub fn storage_failed(reason: &str) -> Self {
        Self::new(&format!("storage open failed: {reason}"))
    }

    pub fn unknown(id: &str) -> Self {
        Self::new(&format!("unknown {id}"))
    }

    pub fn checked(path: &str, decision: &str) -> Self {
        Self::new(&format!("checked {path} ({decision})"))
    }

    pub fn capped(id: &str, max_bindings: u32) -> Self {
        Self::new(&format!("capped {id} (maxBindings {max_bindings})"))
    }

    pub fn failed(path: &str, reason: &str) -> Self {
        Self::new(&format!("failed {path} ({reason})"))
    }

    pub(super) fn bound(id: &str, path: &str, fingerprint: &str) -> Self {
        Self::new(&format!("bound {id} {path} fingerprint {fingerprint}"))
    }

    pub(super) fn decided(id: &str, decision: &str, who: &str) -> Self {
        Self::new(&format!("decided {id} {decision} by {who}"))
    }

    pub(super) fn revoked(id: &str, who: &str) -> Self {
        Self::new(&format!("revoked {id} by {who}"))
    }

    pub(super) fn rejected(path_or_id: &str, reason: &str) -> Self {
        Self::new(&format!("rejected {path_or_id} ({reason})"))
    }

    pub(super) fn refused(id: &str, action: &str, present: Decision) -> Self {
        Self::new(&format!("refused {id} ({action} on {})", present.into_str()))
    }

    pub(super) fn invalidated(id: &str) -> Self {
        Self::new(&format!("invalidated {id} (version changed)"))
    }
}
