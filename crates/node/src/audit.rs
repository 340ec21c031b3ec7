//! Reading, verifying, copying and pruning the audit.

use std::path::Path;

use napi::Either;
use napi_derive::napi;
use serde::Serialize;
use warrant_engine::{Fault, Filter, Machine, Pruned, Record, Store, ThisMachine, Verification};

use crate::js_error;
use crate::json::Json;

/// One decision, one answer to a question, or a prune, whose fields about a call are empty.
#[derive(Debug, Serialize, ts_rs::TS)]
pub struct AuditRecord {
    #[serde(flatten)]
    record: Record,
    // The stored JSON never has the hash, and has `pruned` only for a prune.
    pruned: Option<i64>,
    hash: String,
}

/// The audit's records, oldest first and a page at a time. Throws if the store cannot be read.
#[napi]
#[derive(Debug)]
pub struct AuditSearch {
    /// The store is opened for each page, since nothing says when JavaScript will drop this.
    dsh_home: String,
    unread: std::vec::IntoIter<i64>,
}

#[napi]
impl AuditSearch {
    #[napi(constructor, catch_unwind, ts_args_type = "dshHome: string, filter: Partial<Filter>")]
    pub fn new(dsh_home: String, filter: Json<Filter>) -> napi::Result<Self> {
        Ok(Self { unread: Store::at(Path::new(&dsh_home)).search(&filter.0).map_err(js_error)?.into_iter(), dsh_home })
    }

    /// How many records are still to be read.
    #[napi(getter, catch_unwind)]
    pub fn remaining(&self) -> f64 {
        self.unread.len() as f64
    }

    /// The next `count` records, less any that have been pruned since the search.
    #[napi(catch_unwind)]
    pub fn read(&mut self, count: u32) -> napi::Result<Json<Vec<AuditRecord>>> {
        let page: Vec<i64> = self.unread.by_ref().take(count as usize).collect();
        Store::at(Path::new(&self.dsh_home)).records_at(&page).map(listed).map_err(js_error)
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

/// Gives the space of pruned records back. False if that must wait until no other process has the store open.
#[napi(catch_unwind)]
pub fn shrink_audit(dsh_home: String) -> napi::Result<bool> {
    Store::at(Path::new(&dsh_home)).shrink().map_err(js_error)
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
        Self { seq: fault.seq(), kind: fault.into_str(), message: fault.to_string() }
    }
}

fn listed(records: Vec<Record>) -> Json<Vec<AuditRecord>> {
    let whole = |record: Record| AuditRecord { pruned: record.entry.pruned, hash: record.hash.clone(), record };
    Json(records.into_iter().map(whole).collect())
}
