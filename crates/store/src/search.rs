//! Finding records, and reading them.

use rusqlite::{Connection, OptionalExtension, ToSql};

use crate::chain::HEAD_AND_INDEX;
use crate::filter::{COLUMNS, Filter};
use crate::{Error, Problem, Record, Store, format, index};

impl Store {
    /// The matching records, oldest first. A store that does not exist has none.
    pub fn records(&self, filter: &Filter) -> Result<Vec<Record>, Error> {
        Ok(self.read(|connection| load(connection, &search(connection, filter)?))?.unwrap_or_default())
    }

    /// Only their `seq`, for a caller that reads them a page at a time and holds nothing open in between.
    pub fn search(&self, filter: &Filter) -> Result<Vec<i64>, Error> {
        Ok(self.read(|connection| search(connection, filter))?.unwrap_or_default())
    }

    /// Those of these records that have not been pruned since they were found.
    pub fn records_at(&self, seqs: &[i64]) -> Result<Vec<Record>, Error> {
        Ok(self.read(|connection| load(connection, seqs))?.unwrap_or_default())
    }
}

fn search(connection: &Connection, filter: &Filter) -> Result<Vec<i64>, Problem> {
    // The oldest block can still list records that were pruned.
    let pruned: i64 = connection.query_row("SELECT coalesce(min(seq), 1) - 1 FROM audit", [], |row| row.get(0))?;
    let after = pruned.max(filter.after.unwrap_or(0));
    // SQLite has an index of its own for the session.
    let use_index = !filter.is_by_session_alone() && format::of(connection)? >= HEAD_AND_INDEX;
    let indexed = if use_index { index::end(connection)? } else { 0 };

    let mut found = scan(connection, filter, after.max(indexed), indexed > 0)?;
    if indexed > after {
        let limit = filter.newest.map_or(usize::MAX, |newest| (newest as usize).saturating_sub(found.len()));
        found.extend(index::search(connection, filter, after, limit)?);
    }
    found.reverse();
    Ok(found)
}

/// Searches the records that follow `after` themselves. Newest first.
fn scan(connection: &Connection, filter: &Filter, after: i64, only_the_newest: bool) -> Result<Vec<i64>, Problem> {
    // Left to choose, SQLite may walk a large session or span of time to find the few newest records in it.
    let table = if only_the_newest { "audit NOT INDEXED" } else { "audit" };
    let mut query = format!("SELECT seq FROM {table} WHERE seq > ?");
    let mut values: Vec<&dyn ToSql> = vec![&after];
    for (test, time) in [(" AND time >= ?", &filter.since), (" AND time < ?", &filter.until)] {
        if time.is_some() {
            query.push_str(test);
            values.push(time);
        }
    }
    for condition in filter.conditions() {
        let mut tests = Vec::new();
        for column in COLUMNS.get(condition.columns).into_iter().flatten() {
            tests.push(format!("{column} IN ({})", vec!["?"; condition.words.len()].join(",")));
            values.extend(condition.words.iter().map(|word| word as &dyn ToSql));
        }
        query.push_str(&format!(" AND ({})", tests.join(" OR ")));
    }
    query.push_str(&format!(" ORDER BY seq DESC LIMIT {}", filter.newest.map_or(-1, i64::from)));
    Ok(connection.prepare(&query)?.query_map(&*values, |row| row.get(0))?.collect::<Result<_, _>>()?)
}

fn load(connection: &Connection, seqs: &[i64]) -> Result<Vec<Record>, Problem> {
    let mut statement = connection.prepare_cached("SELECT body, hash FROM audit WHERE seq = ?1")?;
    let mut records = Vec::with_capacity(seqs.len());
    for seq in seqs {
        if let Some((body, hash)) = statement.query_row([seq], |row| <(String, String)>::try_from(row)).optional()? {
            records.push(Record { hash, ..serde_json::from_str(&body)? });
        }
    }
    Ok(records)
}
