//! Checking the chain, from its oldest record to its head.

use rusqlite::{Connection, ErrorCode, Row};
use serde::Deserialize;

use crate::chain::{HEAD_AND_INDEX, Link, hash_of};
use crate::{Error, Problem, Store, format, index};

/// What is wrong with a chain.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case", const_into_str)]
pub enum Fault {
    #[error("record {0} was edited")]
    Edited(i64),
    #[error("{} removed, and no prune accounts for it", removed(*from, *to))]
    Removed { from: i64, to: i64 },
    #[error("record {seq} is out of order: it was written as record {written_as}")]
    Reordered { seq: i64, written_as: i64 },
    #[error("record {0} is past the end that the store noted for the chain")]
    PastTheHead(i64),
    #[error("the file is damaged, and cannot be read from record {0} on")]
    Unreadable(i64),
    #[error("the search index misstates record {0}, so a search may miss it")]
    Misindexed(i64),
}

fn removed(from: i64, to: i64) -> String {
    if from == to { format!("record {from} was") } else { format!("records {from} to {to} were") }
}

impl Fault {
    /// The first bad record.
    pub fn seq(&self) -> i64 {
        match *self {
            Self::Edited(seq)
            | Self::Removed { from: seq, .. }
            | Self::Reordered { seq, .. }
            | Self::PastTheHead(seq)
            | Self::Unreadable(seq)
            | Self::Misindexed(seq) => seq,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct Verification {
    pub records: i64,
    /// The `seq` up to which prunes have removed records; 0 if there was none.
    pub pruned: i64,
    /// The hash of the newest record.
    pub head: Option<String>,
    /// The first, if there are several.
    pub fault: Option<Fault>,
    /// A hash was given, and no record has it.
    pub lacks_kept_hash: bool,
}

impl Verification {
    pub fn is_sound(&self) -> bool {
        self.fault.is_none() && !self.lacks_kept_hash
    }

    fn note(&mut self, fault: Fault) {
        if self.fault.as_ref().is_none_or(|known| fault.seq() < known.seq()) {
            self.fault = Some(fault);
        }
    }
}

impl Store {
    /// Reads every record. A store that does not exist is sound.
    ///
    /// The file's owner can forge a whole chain, but not one that holds `kept_hash`, a head that was noted elsewhere.
    pub fn verify(&self, kept_hash: Option<&str>) -> Result<Verification, Error> {
        let of_nothing = Verification { lacks_kept_hash: kept_hash.is_some(), ..Verification::default() };
        let found = self.read(|connection| {
            let found = verify(connection, kept_hash)?;
            if found.is_sound() {
                self.refuse_if_parted_from_log(connection)?;
            }
            Ok(found)
        });
        Ok(found?.unwrap_or(of_nothing))
    }
}

/// The fields of a record that hold the chain together.
#[derive(Deserialize)]
struct Chained<'a> {
    seq: i64,
    prev: &'a str,
    pruned: Option<i64>,
}

struct Walk<'a> {
    found: Verification,
    kept_hash: Option<&'a str>,
    first: Option<i64>,
    last: Link,
}

fn verify(connection: &Connection, kept_hash: Option<&str>) -> Result<Verification, Problem> {
    let found = Verification { lacks_kept_hash: kept_hash.is_some(), ..Verification::default() };
    let mut walk = Walk { found, kept_hash, first: None, last: Link::origin() };
    let mut statement = connection.prepare("SELECT seq, body, hash FROM audit ORDER BY seq")?;
    // It goes on past a fault, since the record of a prune stands after the gap that it explains.
    let walked = statement.query_map([], |row| walk.step(row))?.collect::<Result<(), _>>();
    let Walk { mut found, first, last, .. } = walk;
    match walked {
        Err(error) if error.sqlite_error_code() == Some(ErrorCode::DatabaseCorrupt) => {
            found.note(Fault::Unreadable(last.seq.saturating_add(1)));
            return Ok(found);
        }
        other => other?,
    }

    let gone = first.map_or(0, |first| first.saturating_sub(1));
    if gone > found.pruned {
        found.note(Fault::Removed { from: found.pruned + 1, to: gone });
    }
    // A prune that was cut short has removed less than it announced.
    found.pruned = found.pruned.min(gone);
    if format::of(connection)? >= HEAD_AND_INDEX {
        let head = Link::head(connection)?;
        if last.seq < head.seq {
            found.note(Fault::Removed { from: last.seq + 1, to: head.seq });
        } else if last.seq > head.seq {
            found.note(Fault::PastTheHead(head.seq + 1));
        } else if last != head {
            found.note(Fault::Edited(last.seq));
        }
        if found.fault.is_none() {
            found.fault = index::first_misstated(connection, gone)?.map(Fault::Misindexed);
        }
    }
    if found.fault.is_none() {
        check_pages(connection)?;
    }
    Ok(Verification { head: first.map(|_| last.hash), ..found })
}

/// Reading the records does not touch SQLite's own indexes, or the tasks.
fn check_pages(connection: &Connection) -> Result<(), Problem> {
    let finding: String = connection.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
    if finding == "ok" { Ok(()) } else { Err(Problem::Damaged(finding.lines().last().unwrap_or_default().to_owned())) }
}

impl Walk<'_> {
    fn step(&mut self, row: &Row) -> rusqlite::Result<()> {
        let bytes = |column: usize| row.get_ref(column).map(|value| value.as_bytes().unwrap_or_default());
        let (link, body) = (Link { seq: row.get(0)?, hash: String::from_utf8_lossy(bytes(2)?).into() }, bytes(1)?);
        let next = self.last.seq.saturating_add(1);
        if self.first.is_some() && link.seq != next {
            self.found.note(Fault::Removed { from: next, to: link.seq - 1 });
        }
        match serde_json::from_slice::<Chained>(body) {
            Ok(record) if record.seq != link.seq => {
                self.found.note(Fault::Reordered { seq: link.seq, written_as: record.seq });
            }
            Ok(record) if link.seq > 0 && hash_of(body) == link.hash => {
                // The record before was edited and given a matching hash, but this one still holds its old hash.
                if link.seq == next && record.prev != self.last.hash {
                    self.found.note(Fault::Edited(self.last.seq.max(1)));
                }
                self.found.pruned = self.found.pruned.max(record.pruned.unwrap_or(0));
                self.found.lacks_kept_hash &=
                    self.kept_hash.is_none_or(|kept| kept != link.hash && kept != record.prev);
            }
            _ => self.found.note(Fault::Edited(link.seq)),
        }
        self.found.records += 1;
        self.first.get_or_insert(link.seq);
        self.last = link;
        Ok(())
    }
}
