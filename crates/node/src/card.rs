//! What the approval card is told. `warrant_engine::Card` documents the fields.

use napi_derive::napi;
use warrant_engine::{self as engine, Basis, GrantRefusal, LineKind, Ticket};

use crate::assessment::Span;

#[napi(object, object_from_js = false)]
#[derive(Debug)]
pub struct Card {
    #[napi(ts_type = "'routine' | 'unknown' | 'dangerous'")]
    pub risk: &'static str,
    pub findings: Vec<Finding>,
    pub omitted_findings: u32,
    pub text: Option<String>,
    pub marks: Vec<Span>,
    pub directory: Option<String>,
    pub path: Option<String>,
    pub change: Option<Change>,
    #[napi(ts_type = "'workspace-write' | 'danger-full-access'")]
    pub escalation: Option<String>,
    pub why_asked: Option<Words>,
    pub justification: Option<String>,
    pub remark: Option<String>,
    pub offers_grant: bool,
    pub despite_grant: bool,
}

#[napi(object, object_from_js = false)]
#[derive(Debug)]
pub struct Words {
    pub en: String,
    pub zh: String,
}

#[napi(object, object_from_js = false)]
#[derive(Debug)]
pub struct Finding {
    #[napi(ts_type = "'routine' | 'unknown' | 'dangerous'")]
    pub risk: &'static str,
    pub words: Words,
}

#[napi(object, object_from_js = false)]
#[derive(Debug)]
pub struct Change {
    #[napi(ts_type = "'file' | 'new-file' | 'withheld' | 'passage' | 'every-passage'")]
    pub basis: &'static str,
    pub lines: Vec<ChangeLine>,
    pub added: u32,
    pub removed: u32,
    pub omitted_lines: u32,
}

#[napi(object, object_from_js = false)]
#[derive(Debug)]
pub struct ChangeLine {
    #[napi(ts_type = "'added' | 'removed' | 'kept' | 'gap'")]
    pub kind: &'static str,
    pub text: String,
    pub cut: u32,
}

/// What came of "Allow this task".
#[napi(object, object_from_js = false)]
#[derive(Debug)]
pub struct GrantResult {
    /// The tickets of the requests to allow now. Their records are stored.
    pub allowed: Vec<i64>,
    #[napi(ts_type = "'stale' | 'not-offered' | 'changed' | 'unrecorded' | 'fault'")]
    pub refusal: Option<&'static str>,
}

impl From<engine::Card> for Card {
    fn from(card: engine::Card) -> Self {
        let finding = |engine::Finding { risk, words }| Finding { risk: risk.as_str(), words: words.into() };
        Self {
            risk: card.risk.as_str(),
            findings: card.findings.into_iter().map(finding).collect(),
            omitted_findings: count(card.omitted_findings),
            text: card.text,
            marks: card.marks.into_iter().filter_map(Span::of).collect(),
            directory: card.directory,
            path: card.path,
            change: card.change.map(Change::from),
            escalation: card.escalation,
            why_asked: card.why_asked.map(Words::from),
            justification: card.justification,
            remark: card.remark,
            offers_grant: card.offers_grant,
            despite_grant: card.despite_grant,
        }
    }
}

impl From<engine::Words> for Words {
    fn from(engine::Words { en, zh }: engine::Words) -> Self {
        Self { en, zh }
    }
}

impl From<engine::Diff> for Change {
    fn from(change: engine::Diff) -> Self {
        Self {
            basis: match change.basis {
                Basis::File => "file",
                Basis::NewFile => "new-file",
                Basis::Withheld => "withheld",
                Basis::Passage => "passage",
                Basis::EveryPassage => "every-passage",
            },
            lines: change.lines.into_iter().map(ChangeLine::from).collect(),
            added: count(change.added),
            removed: count(change.removed),
            omitted_lines: count(change.omitted_lines),
        }
    }
}

impl From<engine::DiffLine> for ChangeLine {
    fn from(engine::DiffLine { kind, text, cut }: engine::DiffLine) -> Self {
        let kind = match kind {
            LineKind::Added => "added",
            LineKind::Removed => "removed",
            LineKind::Kept => "kept",
            LineKind::Gap => "gap",
        };
        Self { kind, text, cut: count(cut) }
    }
}

impl From<Result<Vec<Ticket>, GrantRefusal>> for GrantResult {
    fn from(result: Result<Vec<Ticket>, GrantRefusal>) -> Self {
        Self { refusal: result.as_ref().err().map(|refusal| refusal.as_str()), allowed: result.unwrap_or_default() }
    }
}

fn count(number: usize) -> u32 {
    number.try_into().unwrap_or(u32::MAX)
}
