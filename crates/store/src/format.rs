//! The versions of the file's format, and the way from each to the next.

use rusqlite::{Connection, Transaction};

use crate::Problem;

/// The format that this release writes.
pub(crate) const NEWEST: i32 = 2;
/// The format of a database with nothing in it.
pub(crate) const EMPTY: i32 = 0;

const APPLICATION_ID: i32 = i32::from_be_bytes(*b"WRNT");

/// The steps that make each format, in order. Those of a released format never change.
///
/// They run on the host's event loop and under the write lock, so none may read or rewrite a table that grows.
const STEPS: &[(i32, &str)] = &[
    // The audit, tasks and evidence.
    (1, include_str!("../formats/1.sql")),
    // The chain's head, and the index for searches.
    (2, include_str!("../formats/2-audit.sql")),
    // Approvals of exact content, and what a task has submitted.
    (2, include_str!("../formats/2-approvals.sql")),
];

/// Fails for a database that this release must leave alone. Call it within a transaction.
pub(crate) fn of(connection: &Connection) -> Result<i32, Problem> {
    let number = |query| connection.prepare_cached(query)?.query_row([], |row| row.get::<_, i32>(0));
    match (number("PRAGMA application_id")?, number("PRAGMA user_version")?) {
        (0, 0) if number("SELECT count(*) FROM sqlite_schema")? == 0 => Ok(EMPTY),
        (APPLICATION_ID, format @ 1..=NEWEST) => Ok(format),
        (APPLICATION_ID, format) if format > NEWEST => Err(Problem::Newer(format)),
        _ => Err(Problem::Foreign),
    }
}

/// Brings the database to the newest format, as part of a transaction that holds the write lock.
pub(crate) fn upgrade(transaction: &Transaction) -> Result<(), Problem> {
    let found = of(transaction)?;
    if found < NEWEST {
        for (_, step) in STEPS.iter().filter(|(format, _)| *format > found) {
            transaction.execute_batch(step)?;
        }
        transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
        transaction.pragma_update(None, "user_version", NEWEST)?;
    }
    Ok(())
}
