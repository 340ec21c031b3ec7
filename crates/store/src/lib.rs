//! The one SQLite file that all DSH processes and the command line share. `docs/audit.md` defines its format.

mod bindings;
mod chain;
mod connection;
mod copies;
mod database;
mod filter;
mod folder;
mod format;
mod index;
mod locks;
mod prune;
mod record;
mod search;
mod shrink;
mod stamp;
mod tasks;
mod verify;

use std::path::PathBuf;

pub use bindings::Bindings;
pub use database::Store;
pub use filter::Filter;
pub use prune::Pruned;
pub use record::{AuditEntry, Record};
pub use tasks::{EvidenceRecord, TaskKey, Tasks};
pub use verify::{Fault, Verification};

#[derive(Debug, thiserror::Error)]
#[error("cannot use the audit store {}: {problem}", path.display())]
pub struct Error {
    pub path: PathBuf,
    pub problem: Problem,
}

#[derive(Debug, thiserror::Error)]
pub enum Problem {
    #[error("it has schema version {0} and this release reads up to {max}; upgrade dsh-warrant", max = format::NEWEST)]
    Newer(i32),
    #[error("it is not a dsh-warrant store")]
    Foreign,
    #[error("it holds a damaged record: {0}")]
    Record(#[from] serde_json::Error),
    #[error("its search index is damaged: {0}")]
    Index(#[from] postcard::Error),
    #[error("its chain is whole, but another part of it is damaged: {0}")]
    Damaged(String),
    #[error("it is empty although its -wal file is not, so it has been cut short")]
    Emptied,
    #[error("it holds nothing, so it has been cut short or was copied without its -wal file")]
    Blank,
    #[error("it was copied while in use and without its -wal file, so it may lack the newest records")]
    PartedFromLog,
    #[error("its -wal or -shm file was deleted while in use; restart DSH")]
    LogReplaced,
    #[error("it is on a network folder and still in WAL mode; stop DSH on every machine, and start it again")]
    LogOverNetwork,
    #[error("it does not exist")]
    Missing,
    #[error("it is locked by another writer")]
    Locked,
    #[error("it is read-only")]
    ReadOnly,
    #[error("its disk is full")]
    Full,
    #[error(transparent)]
    Sqlite(#[from] rusqlite::Error),
    #[error(transparent)]
    Io(#[from] std::io::Error),
}
