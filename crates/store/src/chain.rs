//! The audit: a chain of records, each of which holds the hash of the one before.

use rusqlite::{Connection, OptionalExtension};
use sha2::{Digest, Sha256};

use crate::{AuditEntry, Error, Problem, Record, Store, index};

/// The format that brought the tables `audit_head` and `audit_index`.
pub(crate) const HEAD_AND_INDEX: i32 = 2;

/// A record, as the next one refers to it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Link {
    pub seq: i64,
    pub hash: String,
}

impl Link {
    /// What the first record refers to.
    pub fn origin() -> Self {
        Self { seq: 0, hash: "0".repeat(64) }
    }

    fn select(connection: &Connection, query: &str) -> Result<Self, Problem> {
        let mut statement = connection.prepare_cached(query)?;
        let link = statement.query_row([], |row| Ok(Self { seq: row.get(0)?, hash: row.get(1)? }));
        Ok(link.optional()?.unwrap_or_else(Self::origin))
    }

    /// The newest record that was ever written, whether or not it is still there.
    pub fn head(connection: &Connection) -> Result<Self, Problem> {
        Self::select(connection, "SELECT seq, hash FROM audit_head")
    }
}

impl Store {
    /// Adds the entry to the chain, with its secrets masked. Returns its `seq` once it is committed.
    pub fn append(&mut self, entry: AuditEntry) -> Result<i64, Error> {
        let entry = entry.fit_to_keep();
        self.write(|transaction| append(transaction, entry))
    }
}

pub(crate) fn append(connection: &Connection, entry: AuditEntry) -> Result<i64, Problem> {
    let newest = Link::select(connection, "SELECT seq, hash FROM audit ORDER BY seq DESC LIMIT 1")?;
    // If the newest records were deleted, going on from the stored head leaves a gap that `verify` finds.
    let last = std::cmp::max_by_key(newest, Link::head(connection)?, |link| link.seq);
    let seq = last.seq.saturating_add(1);
    let body = serde_json::to_string(&Record { seq, prev: last.hash, entry, hash: String::new() })?;
    let insert = "INSERT INTO audit (seq, body, hash) VALUES (?1, ?2, ?3)";
    connection.prepare_cached(insert)?.execute((seq, &body, hash_of(body.as_bytes())))?;
    if seq % index::BLOCK_RECORDS == 0 {
        index::extend(connection)?;
    }
    Ok(seq)
}

pub(crate) fn hash_of(body: &[u8]) -> String {
    hex::encode(Sha256::digest(body))
}
