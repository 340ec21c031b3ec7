//! What a search needs of each record, packed a block of records to a row.
//!
//! SQLite's own indexes would not do. Building one on a large audit keeps all other writers out for seconds, each
//! one slows every decision, and no few of them serve every mix of filters. These blocks are a small part of the
//! audit's size, so a search can read them all.

use std::collections::HashMap;
use std::thread;

use rusqlite::{Connection, Row};
use serde::{Deserialize, Serialize};

use crate::filter::{COLUMNS, Filter};
use crate::{Error, Problem, Store};

pub(crate) const BLOCK_RECORDS: i64 = 256;

/// It is stored with postcard, so the order of its fields is part of the format.
#[derive(Default, Serialize, Deserialize)]
struct Block<Word> {
    /// Each distinct word, once.
    words: Vec<Word>,
    /// Oldest first.
    keys: Vec<Key>,
}

#[derive(Serialize, Deserialize)]
struct Key {
    seq: i64,
    time: i64,
    /// For each of the [`COLUMNS`], a place in the block's words.
    words: [usize; COLUMNS.len()],
}

impl Block<String> {
    /// The records that follow `after`, as many as make a block.
    fn following(connection: &Connection, after: i64) -> Result<Self, Problem> {
        let query = format!("SELECT seq, time, {} FROM audit WHERE seq > ?1 ORDER BY seq LIMIT ?2", COLUMNS.join(","));
        let mut statement = connection.prepare_cached(&query)?;
        let mut rows = statement.query((after, BLOCK_RECORDS))?;
        let (mut block, mut places) = (Self::default(), HashMap::new());
        while let Some(row) = rows.next()? {
            // A field that is null, or not of its type, matches no filter.
            let words = std::array::from_fn(|column| {
                *places.entry(row.get(column + 2).unwrap_or_default()).or_insert_with_key(|word: &String| {
                    block.words.push(word.clone());
                    block.words.len() - 1
                })
            });
            block.keys.push(Key { seq: row.get(0)?, time: row.get(1).unwrap_or_default(), words });
        }
        Ok(block)
    }
}

impl<'row> Block<&'row str> {
    fn stored_in(row: &'row Row) -> Result<Self, Problem> {
        Ok(postcard::from_bytes(row.get_ref("keys")?.as_blob().unwrap_or_default())?)
    }
}

impl<Word: AsRef<str>> Block<Word> {
    fn spelled(&self) -> impl Iterator<Item = (i64, i64, [Option<&str>; COLUMNS.len()])> {
        let spell = |place: usize| self.words.get(place).map(Word::as_ref);
        self.keys.iter().map(move |key| (key.seq, key.time, key.words.map(spell)))
    }
}

/// The `seq` up to which records are indexed.
pub(crate) fn end(connection: &Connection) -> Result<i64, Problem> {
    let mut statement = connection.prepare_cached("SELECT coalesce(max(last), 0) FROM audit_index")?;
    Ok(statement.query_row([], |row| row.get(0))?)
}

/// Adds the next block. False if too few records are left to fill one.
pub(crate) fn extend(connection: &Connection) -> Result<bool, Problem> {
    let block = Block::following(connection, end(connection)?)?;
    let Some(last) = block.keys.get(BLOCK_RECORDS as usize - 1) else { return Ok(false) };
    let insert = "INSERT INTO audit_index (last, keys) VALUES (?1, ?2)";
    connection.prepare_cached(insert)?.execute((last.seq, postcard::to_allocvec(&block)?))?;
    Ok(true)
}

/// The `seq` of up to `limit` indexed records that match and follow `after`, newest first.
pub(crate) fn search(connection: &Connection, filter: &Filter, after: i64, limit: usize) -> Result<Vec<i64>, Problem> {
    let (conditions, times) = (filter.conditions(), filter.times());
    let mut statement = connection.prepare("SELECT keys FROM audit_index WHERE last > ?1 ORDER BY last DESC")?;
    let mut rows = statement.query([after])?;
    let mut found = Vec::new();
    while found.len() < limit
        && let Some(row) = rows.next()?
    {
        let Block { words, mut keys } = Block::stored_in(row)?;
        keys.retain(|key| key.seq > after && times.contains(&key.time));
        for condition in &conditions {
            let is_wanted = |place| words.get(place).is_some_and(|word| condition.words.iter().any(|it| it == word));
            keys.retain(|key| key.words.get(condition.columns.clone()).into_iter().flatten().copied().any(is_wanted));
        }
        found.extend(keys.iter().rev().map(|key| key.seq));
    }
    found.truncate(limit);
    Ok(found)
}

/// The first record that the index leaves out or misstates, so that a search could miss it.
pub(crate) fn first_misstated(connection: &Connection, mut after: i64) -> Result<Option<i64>, Problem> {
    let mut statement = connection.prepare("SELECT last, keys FROM audit_index WHERE last > ?1 ORDER BY last")?;
    let mut rows = statement.query([after])?;
    while let Some(row) = rows.next()? {
        let (last, actual) = (row.get("last")?, Block::following(connection, after)?);
        let Ok(stored) = Block::stored_in(row) else { return Ok(Some(after + 1)) };
        let mut stated = stored.spelled().filter(|(seq, ..)| *seq > after);
        let mut actual = actual.spelled().take_while(|(seq, ..)| *seq <= last);
        let is_misstated = |_: &i64| stated.next().is_none_or(|key| Some(key) != actual.next());
        if let Some(seq) = (after + 1..=last).find(is_misstated).or(stated.next().map(|_| last)) {
            return Ok(Some(seq));
        }
        after = last;
    }
    Ok(None)
}

impl Store {
    /// Indexes the records that an earlier format left, in steps that keep no other writer waiting.
    pub fn complete_index(&mut self) -> Result<(), Error> {
        self.write_in_steps(|transaction| extend(transaction))
    }

    /// The same on a thread, if there is more to do than appending will. Searches are right meanwhile, only slower,
    /// so a failure or the end of the process just leaves the rest for the next start.
    pub fn complete_index_in_background(&self) {
        let backlog = |connection: &Connection| {
            let query = "SELECT count(*) FROM (SELECT 1 FROM audit WHERE seq > ?1 LIMIT ?2)";
            Ok(connection.query_row(query, (end(connection)?, 2 * BLOCK_RECORDS), |row| row.get::<_, i64>(0))?)
        };
        if let Some(mut store) = self.reopened()
            && self.read(backlog).is_ok_and(|backlog| backlog == Some(2 * BLOCK_RECORDS))
        {
            _ = thread::Builder::new().name("warrant-index".to_owned()).spawn(move || store.complete_index());
        }
    }
}
