//! What `dsh-warrant task review` prints. `warrant_engine::ReviewReport` documents each field.

use napi_derive::napi;
use warrant_engine::{self as engine, CommitChange, EvidenceRecord, FileChange, ReviewReport};

use crate::json::Json;
use crate::task_book::TaskStatus;

#[napi(object, object_from_js = false)]
#[derive(Debug)]
pub struct TaskReview {
    pub task: TaskStatus,
    pub files: Json<Vec<FileChange>>,
    pub commits: Json<Vec<CommitChange>>,
    pub moved_refs: Vec<String>,
    pub changed_since: Vec<String>,
    pub miscommitted: Vec<String>,
    pub unreviewed: Vec<String>,
    pub denials: Vec<Denial>,
    pub evidence: Json<Vec<EvidenceRecord>>,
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
            files: Json(report.files),
            commits: Json(report.commits),
            moved_refs: report.moved_refs.into_iter().map(|moved| moved.name).collect(),
            changed_since: report.changed_since,
            miscommitted: report.miscommitted,
            unreviewed: report.unreviewed,
            denials: report.denials.into_iter().map(Denial::from).collect(),
            evidence: Json(report.evidence),
        }
    }
}

impl From<engine::Record> for Denial {
    fn from(engine::Record { seq, entry, .. }: engine::Record) -> Self {
        let (time, tool, command, outcome) = (entry.time, entry.tool, entry.command, entry.outcome);
        Self { seq, time, tool, command, outcome, rules: entry.rules, why: entry.why }
    }
}
