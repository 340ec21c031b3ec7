//! Appending to the chain, and reading it back.

use rusqlite::{OptionalExtension, ToSql};
use sha2::{Digest, Sha256};

use crate::{Entry, Error, Record, Store};

/// Which records to read. The default is all of them.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    /// A session's own records, and those of its child agents.
    pub session: Option<String>,
    /// Only this many, counted from the newest.
    pub newest: Option<u32>,
}

impl Store {
    /// Adds the entry to the chain, with its secrets masked. Returns its `seq` once it is committed.
    pub fn append(&mut self, entry: Entry) -> Result<i64, Error> {
        let entry = entry.fit_to_keep();
        self.write(|transaction| {
            let (last, prev) = transaction
                .prepare_cached("SELECT seq, hash FROM audit ORDER BY seq DESC LIMIT 1")?
                .query_row([], |row| <(i64, String)>::try_from(row))
                .optional()?
                .unwrap_or_else(|| (0, "0".repeat(64)));
            let seq = last.saturating_add(1);
            let body = serde_json::to_string(&Record { seq, prev, entry, hash: String::new() })?;
            let hash = hex::encode(Sha256::digest(&body));
            let insert = "INSERT INTO audit (seq, body, hash) VALUES (?1, ?2, ?3)";
            transaction.prepare_cached(insert)?.execute((seq, body, hash))?;
            Ok(seq)
        })
    }

    /// The matching records, oldest first. A store that does not exist has none.
    pub fn records(&self, filter: &Filter) -> Result<Vec<Record>, Error> {
        let limit = filter.newest.map_or(-1, i64::from);
        let (condition, values): (_, &[&dyn ToSql]) = match &filter.session {
            Some(session) => ("WHERE session = ?2 OR root_session = ?2", &[&limit, session]),
            None => ("", &[&limit]),
        };
        let query = format!("SELECT body, hash FROM audit {condition} ORDER BY seq DESC LIMIT ?1");
        let records = self.read(|connection| {
            let mut records = Vec::new();
            for row in connection.prepare(&query)?.query_map(values, |row| <(String, String)>::try_from(row))? {
                let (body, hash) = row?;
                records.push(Record { hash, ..serde_json::from_str(&body)? });
            }
            records.reverse();
            Ok(records)
        })?;
        Ok(records.unwrap_or_default())
    }
}
