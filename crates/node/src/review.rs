//! What `dsh-warrant task review` prints.

use napi_derive::napi;
use warrant_engine::{self as engine, ChangeKind, EvidenceRecord, NoDiff, ReviewReport};

use crate::json::Json;
use crate::task_book::TaskStatus;

#[napi(object, object_from_js = false)]
#[derive(Debug)]
pub struct TaskReview {
    pub task: TaskStatus,
    /// From the first RUN to the submission, or outside review to now.
    pub files: Vec<ChangedFile>,
    /// The protected refs that have moved since RUN.
    pub moved_refs: Vec<String>,
    /// The paths that differ from the submission. While there are any, the task cannot be accepted.
    pub changed_since: Vec<String>,
    /// The paths that were committed since RUN, with other content than the workspace has.
    pub miscommitted: Vec<String>,
    pub denials: Vec<Denial>,
    pub evidence: Json<Vec<EvidenceRecord>>,
}

#[napi(object, object_from_js = false)]
#[derive(Debug)]
pub struct ChangedFile {
    pub path: String,
    #[napi(ts_type = "'added' | 'modified' | 'deleted' | 'renamed'")]
    pub change: &'static str,
    /// A renamed file's old path.
    pub from: Option<String>,
    /// What was at the path: `file`, `executable`, `link`, `special` or `unreadable`.
    pub before: Option<&'static str>,
    pub after: Option<&'static str>,
    pub in_scope: bool,
    /// Unified hunks, with no file header. Empty if the bytes are the same.
    pub diff: Option<String>,
    pub no_diff: Option<Json<NoDiff>>,
    /// It had uncommitted changes at RUN, and the diff includes them.
    pub was_dirty: bool,
}

/// A call that was denied or rejected. `seq` is that of its record in the audit.
#[napi(object, object_from_js = false)]
#[derive(Debug)]
pub struct Denial {
    pub seq: i64,
    pub time: i64,
    pub tool: String,
    pub command: String,
    pub outcome: String,
    pub rules: Vec<String>,
    pub why: String,
}

impl TaskReview {
    pub(crate) fn new(task: TaskStatus, report: ReviewReport) -> Self {
        Self {
            task,
            files: report.files.into_iter().map(ChangedFile::from).collect(),
            moved_refs: report.moved_refs.into_iter().map(|moved| moved.name).collect(),
            changed_since: report.changed_since,
            miscommitted: report.miscommitted,
            denials: report.denials.into_iter().map(Denial::from).collect(),
            evidence: Json(report.evidence),
        }
    }
}

impl From<engine::FileChange> for ChangedFile {
    fn from(engine::FileChange { path, kind, before, after, in_scope, diff, was_dirty }: engine::FileChange) -> Self {
        let (change, from) = match kind {
            ChangeKind::Added => ("added", None),
            ChangeKind::Modified => ("modified", None),
            ChangeKind::Deleted => ("deleted", None),
            ChangeKind::Renamed(from) => ("renamed", Some(from)),
        };
        let no_diff = diff.as_ref().err().copied().map(Json);
        Self { path, change, from, before, after, in_scope, diff: diff.ok(), no_diff, was_dirty }
    }
}

impl From<engine::Record> for Denial {
    fn from(engine::Record { seq, entry, .. }: engine::Record) -> Self {
        let (time, tool, command, outcome) = (entry.time, entry.tool, entry.command, entry.outcome);
        Self { seq, time, tool, command, outcome, rules: entry.rules, why: entry.why }
    }
}
