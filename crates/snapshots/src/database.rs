//! The folder of snapshots, and its SQLite file. One process at a time has it open, so a kill or a full disk rolls
//! back to the last whole snapshot.

use std::fs::{self, DirBuilder, File, OpenOptions, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rusqlite::{Connection, OpenFlags, Params, Row};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Error, Result};

const FORMAT: i32 = 1;
const FILE: &str = "snapshots.db";
/// Long enough for another session's first snapshot.
const LOCK_WAIT: Duration = Duration::from_secs(60);
const LOCK_POLL: Duration = Duration::from_millis(2);

/// A transaction is always open. Dropping this rolls it back.
#[derive(Debug)]
pub(crate) struct Database {
    pub connection: Connection,
    pub folder: PathBuf,
    _lock: File,
}

impl Database {
    pub fn exists(folder: &Path) -> bool {
        folder.join(FILE).exists()
    }

    pub fn open(folder: &Path) -> Result<Self> {
        let mut private = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut private, 0o700);
        private.recursive(true).create(folder)?;
        let lock = lock(create(&folder.join("lock"))?, LOCK_WAIT)?;
        // What a killed process left here is of no use.
        _ = fs::remove_dir_all(folder.join("tmp"));
        for name in ["large", "running"] {
            private.create(folder.join(name))?;
        }
        create(&folder.join(FILE))?;

        let connection = Connection::open(folder.join(FILE))?;
        connection.execute_batch("PRAGMA journal_mode = TRUNCATE; PRAGMA synchronous = NORMAL")?;
        let format = format_of(&connection)?;
        if format == 0 {
            connection.execute_batch(concat!(
                "PRAGMA auto_vacuum = FULL; BEGIN;",
                include_str!("../format-1.sql"),
                "COMMIT"
            ))?;
        }
        connection.execute_batch("BEGIN")?;
        Ok(Self { connection, folder: folder.to_owned(), _lock: lock })
    }

    /// For an agent's sandbox, and for a copy that cannot be written.
    pub fn open_read_only(folder: &Path) -> Result<Self> {
        Self::open_read_only_within(folder, LOCK_WAIT)
    }

    pub fn open_read_only_within(folder: &Path, wait: Duration) -> Result<Self> {
        let connection = Connection::open_with_flags(folder.join(FILE), OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        let lock = lock(File::open(folder.join("lock"))?, wait)?;
        format_of(&connection)?;
        Ok(Self { connection, folder: folder.to_owned(), _lock: lock })
    }

    pub fn commit(&self) -> Result<()> {
        Ok(self.connection.execute_batch("COMMIT; BEGIN")?)
    }

    /// Returns how many rows it changed.
    pub fn execute(&self, statement: &str, values: impl Params) -> Result<usize> {
        Ok(self.connection.prepare_cached(statement)?.execute(values)?)
    }

    pub fn rows<Tuple: Columns>(&self, query: &str, values: impl Params) -> Result<Vec<Tuple>> {
        let mut statement = self.connection.prepare_cached(query)?;
        Ok(statement.query_map(values, Tuple::of)?.collect::<rusqlite::Result<_>>()?)
    }
}

/// A tuple with an item for each column.
pub(crate) trait Columns: Sized {
    fn of(row: &Row) -> rusqlite::Result<Self>;
}

impl<Tuple: for<'a> TryFrom<&'a Row<'a>, Error = rusqlite::Error>> Columns for Tuple {
    fn of(row: &Row) -> rusqlite::Result<Self> {
        Self::try_from(row)
    }
}

fn format_of(connection: &Connection) -> Result<i32> {
    let format = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
    if format > FORMAT { Err(Error::Newer(format)) } else { Ok(format) }
}

/// Opens a file that only its owner can read, and makes it if need be.
pub(crate) fn create(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create(true).truncate(false).open(path)
}

/// SQLite's own locks are lost when any part of the process closes the file, as DSH's `read` tool would.
fn lock(file: File, wait: Duration) -> Result<File> {
    let deadline = Instant::now() + wait;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::WouldBlock) if Instant::now() < deadline => std::thread::sleep(LOCK_POLL),
            Err(TryLockError::WouldBlock) => return Err(Error::Locked),
            Err(TryLockError::Error(error)) => return Err(error.into()),
        }
    }
}

pub(crate) fn key(path: &Path) -> &[u8] {
    path.as_os_str().as_encoded_bytes()
}

pub(crate) fn encode(value: &impl Serialize) -> Result<Vec<u8>> {
    Ok(postcard::to_extend(value, Vec::new())?)
}

pub(crate) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    Ok(postcard::from_bytes(bytes)?)
}
