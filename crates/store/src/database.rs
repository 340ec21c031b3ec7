//! Opening the file: permissions and locks.

use std::fs::{self, DirBuilder, OpenOptions};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rusqlite::{Connection, OpenFlags, Transaction, TransactionBehavior};

use crate::{Error, Problem, format};

/// The longest that one operation waits for locks. It runs on the host's event loop.
const LOCK_WAIT: Duration = Duration::from_millis(100);
/// For this long after a failure nothing waits at all, so that the waits of one tool call cannot add up.
const NO_WAIT_AFTER_FAILURE: Duration = Duration::from_secs(5);

/// Connects on first use and again after any failure, so it recovers as soon as the cause goes.
#[derive(Debug)]
pub struct Store {
    /// `None` for a store in memory.
    path: Option<PathBuf>,
    open: Option<Open>,
    failed_at: Option<Instant>,
}

#[derive(Debug)]
struct Open {
    connection: Connection,
    file: FileId,
}

impl Store {
    /// The store of one DSH home. Touches nothing yet.
    pub fn at(dsh_home: &Path) -> Self {
        Self { path: Some(dsh_home.join("warrant").join("warrant.db")), open: None, failed_at: None }
    }

    /// A store that nothing else sees, and that ends when it is dropped.
    pub fn in_memory() -> Self {
        Self { path: None, open: None, failed_at: None }
    }

    /// Creates or upgrades the store, and checks that it can be written.
    pub fn prepare(&mut self) -> Result<(), Error> {
        self.write(|_| Ok(()))
    }

    /// Runs `change` in a transaction that no other process can interleave with.
    pub(crate) fn write<T>(&mut self, change: impl FnOnce(&Transaction) -> Result<T, Problem>) -> Result<T, Error> {
        let failing = self.failed_at.is_some_and(|time| time.elapsed() < NO_WAIT_AFTER_FAILURE);
        let deadline = Instant::now() + if failing { Duration::ZERO } else { LOCK_WAIT };
        let result = self.write_by(deadline, change);
        self.failed_at = result.is_err().then(Instant::now);
        result.map_err(|problem| self.error(problem))
    }

    /// Runs `query` on a connection that can neither create nor change the store. `None` if there is no store yet.
    pub(crate) fn read<T>(&self, query: impl FnOnce(&Connection) -> Result<T, Problem>) -> Result<Option<T>, Error> {
        self.read_since(1, query)
    }

    /// The same, for tables that came with the format `first`. A store that is still older has none of their rows.
    pub(crate) fn read_since<T>(
        &self,
        first: i32,
        query: impl FnOnce(&Connection) -> Result<T, Problem>,
    ) -> Result<Option<T>, Error> {
        let read = || {
            let Some(path) = &self.path else {
                return self.open.as_ref().map(|open| query(&open.connection)).transpose();
            };
            match file_id(path) {
                Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
                other => other?,
            };
            let connection = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
            connection.busy_timeout(LOCK_WAIT)?;
            (format::of(&connection)? >= first).then(|| query(&connection)).transpose()
        };
        read().map_err(|problem| self.error(problem))
    }

    fn write_by<T>(
        &mut self,
        deadline: Instant,
        change: impl FnOnce(&Transaction) -> Result<T, Problem>,
    ) -> Result<T, Problem> {
        let Some(path) = &self.path else {
            let open = self.open.take().map_or_else(open_in_memory, Ok)?;
            return transact(&mut self.open.insert(open).connection, change);
        };
        // Writes to a file that was deleted or replaced would succeed, and be lost.
        let current = self.open.take().filter(|open| file_id(path).is_ok_and(|file| file == open.file));
        let mut open = current.map_or_else(|| connect(path, deadline), Ok)?;

        wait_until(&open.connection, deadline)?;
        let result = transact(&mut open.connection, change)?;
        self.open = Some(open);
        Ok(result)
    }

    fn error(&self, problem: Problem) -> Error {
        Error { path: self.path.clone().unwrap_or_else(|| ":memory:".into()), problem }
    }
}

fn transact<T>(
    connection: &mut Connection,
    change: impl FnOnce(&Transaction) -> Result<T, Problem>,
) -> Result<T, Problem> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    // Checked under the lock each time, since another process may create or upgrade the schema.
    format::upgrade(&transaction)?;
    let result = change(&transaction)?;
    transaction.commit()?;
    Ok(result)
}

fn open_in_memory() -> Result<Open, Problem> {
    let mut connection = Connection::open_in_memory()?;
    transact(&mut connection, |_| Ok(()))?;
    Ok(Open { connection, file: None })
}

fn connect(path: &Path, deadline: Instant) -> Result<Open, Problem> {
    create_owner_only(path)?;
    let file = file_id(path)?;
    let connection = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    // Refuse a file that is not ours before the journal mode changes it.
    wait_until(&connection, deadline)?;
    format::of(&connection)?;
    wait_until(&connection, deadline)?;
    connection.pragma_update(None, "journal_mode", "WAL")?;
    connection.pragma_update(None, "synchronous", "NORMAL")?;
    Ok(Open { connection, file })
}

fn wait_until(connection: &Connection, deadline: Instant) -> rusqlite::Result<()> {
    connection.busy_timeout(deadline.saturating_duration_since(Instant::now()))
}

/// SQLite gives its side files the mode of the main one.
fn create_owner_only(path: &Path) -> io::Result<()> {
    let (mut folder, mut file) = (DirBuilder::new(), OpenOptions::new());
    #[cfg(unix)]
    {
        use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
        folder.mode(0o700);
        file.mode(0o600);
    }
    if let Some(parent) = path.parent() {
        folder.recursive(true).create(parent)?;
    }
    match file.write(true).create_new(true).open(path) {
        Err(error) if error.kind() != ErrorKind::AlreadyExists => Err(error),
        _ => Ok(()),
    }
}

/// Device and inode. Windows needs neither, as it does not let an open database be deleted.
type FileId = Option<(u64, u64)>;

fn file_id(path: &Path) -> io::Result<FileId> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        Ok(Some((metadata.dev(), metadata.ino())))
    }
    #[cfg(not(unix))]
    Ok(None)
}
