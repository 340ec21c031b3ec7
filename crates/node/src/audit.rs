//! Reading, verifying, copying and pruning the audit.

use std::path::Path;

use napi::Either;
use napi_derive::napi;
use warrant_engine::{Fault, Filter, Machine, Pruned, Record, Store, ThisMachine, Verification};

use crate::js_error;

/// One decision, one answer to a question, or a prune, whose fields about a call are empty.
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
    #[napi(ts_type = "'call' | 'approval' | ''")]
    pub gate: String,
    #[napi(ts_type = "'routine' | 'unknown' | 'dangerous' | ''")]
    pub risk: String,
    pub rules: Vec<String>,
    #[napi(
        ts_type = "'allowed' | 'denied' | 'asked' | 'rejected' | 'cancelled' | 'unavailable' | 'timed-out' | 'warned' | 'pruned'"
    )]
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
    /// For a prune, the `seq` up to which it removed records.
    pub pruned: Option<i64>,
    /// The hash of the record before.
    pub prev: String,
    pub hash: String,
}

/// A record must meet every part that is given, and any one word of a list.
#[napi(object, object_to_js = false)]
#[derive(Debug, Default)]
pub struct AuditFilter {
    /// Milliseconds since the Unix epoch, this one included.
    pub since: Option<i64>,
    /// The same, this one left out.
    pub until: Option<i64>,
    /// Only records with a higher `seq`.
    pub after: Option<i64>,
    /// Only this session's records, and those of its child agents.
    pub session: Option<String>,
    pub workspaces: Option<Vec<String>>,
    pub risks: Option<Vec<String>>,
    pub outcomes: Option<Vec<String>>,
    pub deciders: Option<Vec<String>>,
    /// Only this many, counted from the newest.
    pub newest: Option<u32>,
}

/// The audit's records, oldest first; none if there is no store yet. Throws if the store cannot be read.
#[napi(catch_unwind)]
pub fn read_audit(dsh_home: String, filter: Option<AuditFilter>) -> napi::Result<Vec<AuditRecord>> {
    let records = Store::at(Path::new(&dsh_home)).records(&filter.unwrap_or_default().into()).map_err(js_error)?;
    Ok(records.into_iter().map(AuditRecord::from).collect())
}

/// The same records, a page at a time.
#[napi]
#[derive(Debug)]
pub struct AuditSearch {
    store: Store,
    unread: std::vec::IntoIter<i64>,
}

#[napi]
impl AuditSearch {
    #[napi(constructor, catch_unwind)]
    pub fn new(dsh_home: String, filter: AuditFilter) -> napi::Result<Self> {
        let store = Store::at(Path::new(&dsh_home));
        Ok(Self { unread: store.search(&filter.into()).map_err(js_error)?.into_iter(), store })
    }

    /// How many records are still to be read.
    #[napi(getter, catch_unwind)]
    pub fn remaining(&self) -> f64 {
        self.unread.len() as f64
    }

    /// The next `count` records, less any that have been pruned since the search.
    #[napi(catch_unwind)]
    pub fn read(&mut self, count: u32) -> napi::Result<Vec<AuditRecord>> {
        let page: Vec<i64> = self.unread.by_ref().take(count as usize).collect();
        Ok(self.store.records_at(&page).map_err(js_error)?.into_iter().map(AuditRecord::from).collect())
    }
}

/// The first thing that is wrong with the chain.
#[napi(object, object_from_js = false)]
#[derive(Debug)]
pub struct AuditFault {
    /// The first bad record.
    pub seq: i64,
    #[napi(ts_type = "'edited' | 'removed' | 'reordered' | 'past-the-head' | 'unreadable' | 'misindexed'")]
    pub kind: &'static str,
    pub message: String,
}

#[napi(object, object_from_js = false)]
#[derive(Debug)]
pub struct AuditVerification {
    pub ok: bool,
    pub records: i64,
    /// The `seq` up to which prunes have removed records; 0 if there was none.
    pub pruned: i64,
    /// The hash of the newest record.
    pub head: Option<String>,
    pub fault: Option<AuditFault>,
    /// A hash was given, and no record has it.
    pub lacks_kept_hash: bool,
}

/// Checks the whole chain, and that it holds `keptHash`. Throws if the store cannot be opened.
#[napi(catch_unwind)]
pub fn verify_audit(dsh_home: String, kept_hash: Option<String>) -> napi::Result<AuditVerification> {
    Store::at(Path::new(&dsh_home)).verify(kept_hash.as_deref()).map(AuditVerification::from).map_err(js_error)
}

/// Copies the store into the DSH home `destination`, and checks the copy. Throws if there is a store there.
#[napi(catch_unwind)]
pub fn back_up_audit(dsh_home: String, destination: String) -> napi::Result<AuditVerification> {
    Store::at(Path::new(&dsh_home)).back_up(Path::new(&destination)).map(AuditVerification::from).map_err(js_error)
}

/// Removes the oldest records, up to the first that is not from before `before`. Returns how many went or, unless
/// `force` is set, the fault among them that kept them all.
#[napi(catch_unwind)]
pub fn prune_audit(dsh_home: String, before: i64, force: bool) -> napi::Result<Either<i64, AuditFault>> {
    Ok(match Store::at(Path::new(&dsh_home)).prune(before, ThisMachine.now(), force).map_err(js_error)? {
        Pruned::Records(count) => Either::A(count),
        Pruned::Refused(fault) => Either::B(fault.into()),
    })
}

impl From<AuditFilter> for Filter {
    fn from(filter: AuditFilter) -> Self {
        Self {
            since: filter.since,
            until: filter.until,
            after: filter.after,
            session: filter.session,
            workspaces: filter.workspaces.unwrap_or_default(),
            risks: filter.risks.unwrap_or_default(),
            outcomes: filter.outcomes.unwrap_or_default(),
            deciders: filter.deciders.unwrap_or_default(),
            newest: filter.newest,
        }
    }
}

impl From<Verification> for AuditVerification {
    fn from(verification: Verification) -> Self {
        let ok = verification.is_sound();
        let Verification { records, pruned, head, fault, lacks_kept_hash } = verification;
        Self { ok, records, pruned, head, fault: fault.map(AuditFault::from), lacks_kept_hash }
    }
}

impl From<Fault> for AuditFault {
    fn from(fault: Fault) -> Self {
        Self { seq: fault.seq(), kind: fault.kind(), message: fault.to_string() }
    }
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
            pruned: entry.pruned,
            prev,
            hash,
        }
    }
}
