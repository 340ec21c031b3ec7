//! Reading the audit.

use std::path::Path;

use napi_derive::napi;
use warrant_engine::{Filter, Record, Store};

use crate::js_error;

/// One decision, or one answer to a question.
#[napi(object, object_from_js = false, use_nullable = true)]
#[derive(Debug)]
pub struct AuditRecord {
    /// The place in the chain, from 1.
    pub seq: i64,
    /// Milliseconds since the Unix epoch.
    pub time: i64,
    pub session: String,
    /// The session that a child agent works for; otherwise the same as `session`.
    pub root_session: String,
    pub turn: Option<u32>,
    pub call: String,
    pub workspace: String,
    pub tool: String,
    /// The command, a file tool's path or another tool's arguments, with secrets masked.
    pub command: String,
    /// Of the whole command before masking, or of the arguments as JSON for a tool that is no shell.
    pub sha256: String,
    /// The sandbox mode that the call asks for.
    pub escalation: Option<String>,
    /// `call` is the gate that sees every tool call, and `approval` the one that sees approval requests.
    #[napi(ts_type = "'call' | 'approval'")]
    pub gate: String,
    #[napi(ts_type = "'routine' | 'unknown' | 'dangerous'")]
    pub risk: String,
    pub rules: Vec<String>,
    #[napi(ts_type = "'allowed' | 'denied' | 'asked' | 'rejected' | 'cancelled' | 'unavailable' | 'timed-out'")]
    pub outcome: String,
    /// For `asked`, who sent the call to the person. Null where nobody answered.
    #[napi(ts_type = "'rule' | 'classifier' | 'memory' | 'task-grant' | 'person' | 'governance' | null")]
    pub decided_by: Option<String>,
    /// The line of the gate that applied, such as `routine` or `long-message`.
    pub cause: String,
    /// The reasons in words, with secrets masked.
    pub why: String,
    /// For an answer, the `seq` of its question.
    pub answers: Option<i64>,
    /// The hash of the record before.
    pub prev: String,
    pub hash: String,
}

#[napi(object, object_to_js = false)]
#[derive(Debug)]
pub struct AuditFilter {
    /// Only this session's records, and those of its child agents.
    pub session: Option<String>,
}

/// The audit's records, oldest first; none if there is no store yet. Throws if the store cannot be read.
#[napi(catch_unwind)]
pub fn read_audit(dsh_home: String, filter: Option<AuditFilter>) -> napi::Result<Vec<AuditRecord>> {
    let filter = Filter { session: filter.and_then(|filter| filter.session), newest: None };
    let records = Store::at(Path::new(&dsh_home)).records(&filter).map_err(js_error)?;
    Ok(records.into_iter().map(AuditRecord::from).collect())
}

impl From<Record> for AuditRecord {
    fn from(Record { seq, prev, entry, hash }: Record) -> Self {
        Self {
            seq,
            time: entry.time,
            session: entry.session,
            root_session: entry.root_session,
            turn: entry.turn,
            call: entry.call,
            workspace: entry.workspace,
            tool: entry.tool,
            command: entry.command,
            sha256: entry.sha256,
            escalation: entry.escalation,
            gate: entry.gate,
            risk: entry.risk,
            rules: entry.rules,
            outcome: entry.outcome,
            decided_by: entry.decided_by,
            cause: entry.cause,
            why: entry.why,
            answers: entry.answers,
            prev,
            hash,
        }
    }
}
