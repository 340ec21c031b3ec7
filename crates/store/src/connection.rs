//! A connection, and the checks that the files under it are still the ones it opened.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags};

use crate::folder::{Folder, has_content, owner_only, size_of_file};
use crate::locks::Pins;
use crate::stamp::Stamp;
use crate::{Problem, format, shrink};

/// More than there are statements, so none is compiled twice.
const CACHED_STATEMENTS: usize = 64;
const NO_LOCKS: &str = if cfg!(windows) { "vfs=win32-none" } else { "vfs=unix-none" };

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Access {
    /// Neither creates nor changes the store.
    Read,
    /// The caller holds the writers' lock.
    Write,
}

#[derive(Debug)]
pub(crate) struct Open {
    pub connection: Connection,
    pub access: Access,
    /// This connection has put the mark in the main file that says a write-ahead log is in use.
    pub has_marked: bool,
    /// `None` for a connection that is not used twice, or is in memory.
    stamp: Option<Stamp>,
    /// `None` without a log. It is dropped after the connection.
    pins: Option<Arc<Pins>>,
}

impl Open {
    pub fn in_memory() -> Result<Self, Problem> {
        Ok(Self::new(Connection::open_in_memory()?, Access::Write))
    }

    pub fn has_log(&self) -> bool {
        self.pins.is_some()
    }

    /// SQLite trusts its cache, and would go on using a file that was deleted, replaced or overwritten. Records go to
    /// the log, so the main file seldom changes for a good reason.
    pub fn will_do(&self, folder: &Folder, access: Access) -> bool {
        self.access >= access && self.stamp.is_some() && self.stamp == Stamp::of(folder).ok()
    }

    pub fn has_the_same_files(&self, folder: &Folder) -> bool {
        self.stamp.as_ref().is_some_and(|then| Stamp::of(folder).is_ok_and(|now| now.ids == then.ids))
    }

    /// A new connection in the place of `stale`. It waits for locks until `deadline`.
    pub fn replace(stale: Option<Self>, folder: &Folder, access: Access, deadline: Instant) -> Result<Self, Problem> {
        // With no connection left, SQLite would forget how much of the log it has copied, and never start it afresh.
        let _until_replaced = stale.filter(|stale| stale.has_the_same_files(folder));
        refuse_if_emptied(folder)?;
        let is_new = access == Access::Write && create(&folder.main)?;
        let stamp = Stamp::of(folder)?;
        refuse_if_overwritten(&folder.main)?;
        // The index is looked at first, as a store that is being opened has a log before it has an index.
        if folder.log_index.exists() && (is_new || !folder.log.exists()) {
            // It describes another log. An idle process may still hold it, and SQLite would then trust it.
            _ = fs::remove_file(&folder.log_index);
        }
        match Self::connect(folder, access, stamp, deadline) {
            Err(problem) if access == Access::Read && needs_to_write(&problem) && !has_content(&folder.journal) => {
                Self::connect_without_writing(folder).map_err(|_| problem)
            }
            connected => connected,
        }
    }

    pub fn waiting_until(self, deadline: Instant) -> Result<Self, Problem> {
        self.connection.busy_timeout(deadline.saturating_duration_since(Instant::now()))?;
        Ok(self)
    }

    /// Copies the log into the main file, as far as readers allow. The log keeps what cannot be copied.
    pub fn checkpoint(&self, mode: &str) {
        _ = self.connection.pragma_update(None, "wal_checkpoint", mode);
    }

    fn new(connection: Connection, access: Access) -> Self {
        Self { connection, access, has_marked: false, stamp: None, pins: None }
    }

    fn connect(folder: &Folder, access: Access, stamp: Stamp, deadline: Instant) -> Result<Self, Problem> {
        // Even a reader has to undo what a writer that died has left half done.
        let flags = if access == Access::Write || has_content(&folder.journal) {
            OpenFlags::SQLITE_OPEN_READ_WRITE
        } else {
            OpenFlags::SQLITE_OPEN_READ_ONLY
        };
        let connection = Connection::open_with_flags(&folder.main, flags | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
        // Closing would copy the log into a file that may no longer be the store, and delete it without a turn.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        connection.set_prepared_statement_cache_capacity(CACHED_STATEMENTS);
        let mut open = Self::new(connection, access).waiting_until(deadline)?;
        // Refuse a file that is not ours before the journal mode changes it.
        let found = format::of(&*open.connection.transaction()?)?;

        let may_have_a_log = folder.may_have_a_log();
        if access == Access::Write {
            // SQLite would begin a write transaction on it without a word.
            if open.connection.is_readonly("main")? {
                return Err(Problem::ReadOnly);
            }
            open = open.waiting_until(deadline)?;
            if found == format::EMPTY {
                shrink::allow_steps(&open.connection)?;
            }
            if !may_have_a_log {
                folder.rule_out_a_log()?;
            }
            open.connection.pragma_update(None, "journal_mode", if may_have_a_log { "WAL" } else { "DELETE" })?;
            // A log that was only just chosen is opened by the next read.
            format::of(&*open.connection.transaction()?)?;
        }
        // SQLite keeps the mode that it had if it cannot take the one that was asked for.
        let has_log = open.connection.pragma_query_value(None, "journal_mode", |row| row.get::<_, String>(0))? == "wal";
        if has_log && may_have_a_log {
            let stamp = stamp.with_side_files(folder);
            open.pins = Some(Pins::on(folder, stamp.ids)?);
            open.stamp = Some(stamp);
            open.connection.pragma_update(None, "synchronous", "NORMAL")?;
            if access == Access::Write && folder.is_tight() {
                open.checkpoint("PASSIVE");
                open.connection.pragma_update(None, "wal_autocheckpoint", 1)?;
            }
        } else if has_log && access == Access::Write {
            return Err(Problem::LogOverNetwork);
        }
        open.waiting_until(deadline)
    }

    /// For a read-only copy or a full disk, where the log's index cannot be made. Nobody can be writing there either.
    fn connect_without_writing(folder: &Folder) -> Result<Self, Problem> {
        let connection = open_read_only(&folder.main, if has_content(&folder.log) { NO_LOCKS } else { "immutable=1" })?;
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        // This keeps the index in the process's own memory.
        connection.pragma_update(None, "locking_mode", "EXCLUSIVE")?;
        Ok(Self::new(connection, Access::Read))
    }
}

fn needs_to_write(problem: &Problem) -> bool {
    use ErrorCode::{CannotOpen, DiskFull, ReadOnly, SystemIoFailure};
    let Problem::Sqlite(error) = problem else { return false };
    matches!(error.sqlite_error_code(), Some(CannotOpen | DiskFull | ReadOnly | SystemIoFailure))
}

/// SQLite would take such a file for a new one, and delete the log that holds all that is left of the store.
fn refuse_if_emptied(folder: &Folder) -> Result<(), Problem> {
    // The log is looked at first, as a store that is being created has a header before it has a log.
    if has_content(&folder.log) && size_of_file(&folder.main) == Some(0) { Err(Problem::Emptied) } else { Ok(()) }
}

/// While the log has a copy of the first page, SQLite does not look at the file's own. This asks it to.
fn refuse_if_overwritten(path: &Path) -> Result<(), Problem> {
    let without_log = open_read_only(path, "immutable=1");
    match without_log.and_then(|connection| connection.pragma_query(None, "user_version", |_| Ok(()))) {
        Err(error) if error.sqlite_error_code() == Some(ErrorCode::NotADatabase) => Err(error.into()),
        // Without its log, a sound file can look damaged in other ways.
        _ => Ok(()),
    }
}

fn open_read_only(path: &Path, parameter: &str) -> rusqlite::Result<Connection> {
    let escaped = path.to_string_lossy().replace('%', "%25").replace('?', "%3F").replace('#', "%23");
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    Connection::open_with_flags(format!("file:{escaped}?{parameter}"), flags)
}

/// False if it was there.
fn create(path: &Path) -> Result<bool, Problem> {
    match owner_only().create_new(true).open(path) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(false),
        created => Ok(created.map(|_| true)?),
    }
}
