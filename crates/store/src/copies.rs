//! Making a whole copy of a store, and knowing one that may not be whole.
//!
//! The newest records are in the log, so the main file alone is an older store that looks sound. While a log is in
//! use, the main file therefore holds a mark: a row in `log_in_use`. The row names the file's schema version, which
//! SQLite's own ways to copy a database change, so that their copies do not count as marked.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

use rusqlite::Connection;

use crate::folder::{Folder, owner_only};
use crate::{Error, Problem, Store, Verification};

/// True if the mark is new, and so has yet to reach the main file.
pub(crate) fn mark(connection: &Connection) -> Result<bool, Problem> {
    if is_marked(connection)? {
        return Ok(false);
    }
    connection.execute_batch(
        "CREATE TABLE IF NOT EXISTS log_in_use (schema_version INTEGER NOT NULL) STRICT;
         INSERT INTO log_in_use SELECT schema_version FROM pragma_schema_version",
    )?;
    Ok(true)
}

pub(crate) fn unmark(connection: &Connection) -> Result<(), Problem> {
    if is_marked(connection)? {
        connection.execute_batch("DELETE FROM log_in_use")?;
    }
    Ok(())
}

fn is_marked(connection: &Connection) -> Result<bool, Problem> {
    let query = "SELECT count(*) FROM log_in_use JOIN pragma_schema_version USING (schema_version)";
    Ok(connection.table_exists(None, "log_in_use")? && connection.query_row(query, [], |row| row.get(0))?)
}

impl Store {
    /// Copies the store, as it is at one moment, into the DSH home `destination`, and verifies the copy. Writers go on
    /// meanwhile. Fails if there is no store here, or one there.
    pub fn back_up(&self, destination: &Path) -> Result<Verification, Error> {
        let (copy, folder) = (Self::at(destination), Folder::in_home(destination));
        let partial = folder.main.with_extension("db-partial");
        let begin = || {
            if folder.main.exists() || folder.log.exists() {
                return Err(io::Error::new(ErrorKind::AlreadyExists, "it exists, and a backup replaces nothing"));
            }
            folder.create()?;
            owner_only().create(true).truncate(true).open(&partial)
        };
        let fill = |connection: &mut Connection| {
            self.refuse_if_parted_from_log(connection)?;
            Ok(connection.execute("VACUUM INTO ?1", [std::path::absolute(&partial)?.to_string_lossy()])?)
        };

        self.read(|_| Ok(()))?.ok_or_else(|| self.error(Problem::Missing))?;
        let file = begin().map_err(|error| copy.error(error.into()))?;
        self.with_reader(fill).inspect_err(|_| _ = fs::remove_file(&partial))?;
        file.sync_all().and_then(|()| fs::rename(&partial, &folder.main)).map_err(|error| copy.error(error.into()))?;
        copy.verify(None)
    }

    pub(crate) fn refuse_if_parted_from_log(&self, connection: &Connection) -> Result<(), Problem> {
        let is_alone = self.folder().is_some_and(Folder::is_main_file_alone);
        if is_alone && is_marked(connection)? { Err(Problem::PartedFromLog) } else { Ok(()) }
    }
}
