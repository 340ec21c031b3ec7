//! A connection, and the checks that the file under it is still the one it opened.

use std::fs::{self, DirBuilder, OpenOptions};
use std::io::{self, ErrorKind};
use std::path::Path;
use std::time::{Instant, SystemTime};

use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags};

use crate::{Problem, format};

/// More than there are statements, so none is compiled twice.
const CACHED_STATEMENTS: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Access {
    /// Neither creates nor changes the file.
    Read,
    Write,
}

#[derive(Debug)]
pub(crate) struct Open {
    pub connection: Connection,
    access: Access,
    /// `None` in memory.
    file: Option<Stamp>,
}

impl Open {
    pub fn in_memory() -> Result<Self, Problem> {
        Ok(Self { connection: Connection::open_in_memory()?, access: Access::Write, file: None })
    }

    /// `kept` if it will still do, or else a new connection. Either waits for locks until `deadline`.
    ///
    /// SQLite trusts its cache, and would go on using a file that was deleted, replaced or overwritten. Records go to
    /// the `-wal` file, so the main one seldom changes for a good reason.
    pub fn renew(kept: Option<Self>, path: &Path, access: Access, deadline: Instant) -> Result<Self, Problem> {
        let file = Stamp::of(path).ok();
        let stale = match kept {
            Some(kept) if kept.file == file && kept.access >= access => return kept.waiting_until(deadline),
            Some(stale) => stale,
            None => return Self::connect(path, access, deadline),
        };
        // Closing would copy the log into a file that may no longer be the store.
        stale.connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        // With no connection left, SQLite would forget how much of the log it has copied, and never start it afresh.
        let is_same_file = stale.file.as_ref().map(|it| it.inode) == file.map(|it| it.inode);
        let _until_replaced = Some(stale).filter(|_| is_same_file);
        Self::connect(path, access, deadline)
    }

    fn connect(path: &Path, access: Access, deadline: Instant) -> Result<Self, Problem> {
        refuse_if_emptied(path)?;
        let flags = match access {
            Access::Read => OpenFlags::SQLITE_OPEN_READ_ONLY,
            Access::Write => create_owner_only(path).map(|()| OpenFlags::SQLITE_OPEN_READ_WRITE)?,
        };
        let file = Some(Stamp::of(path)?);
        refuse_if_overwritten(path)?;
        let connection = Connection::open_with_flags(path, flags | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
        connection.set_prepared_statement_cache_capacity(CACHED_STATEMENTS);
        let mut open = Self { connection, access, file }.waiting_until(deadline)?;
        // Refuse a file that is not ours before the journal mode changes it.
        format::of(&*open.connection.transaction()?)?;
        if access == Access::Write {
            open = open.waiting_until(deadline)?;
            open.connection.pragma_update(None, "journal_mode", "WAL")?;
            open.connection.pragma_update(None, "synchronous", "NORMAL")?;
        }
        open.waiting_until(deadline)
    }

    fn waiting_until(self, deadline: Instant) -> Result<Self, Problem> {
        self.connection.busy_timeout(deadline.saturating_duration_since(Instant::now()))?;
        Ok(self)
    }
}

/// Differs once a file has been written to, or another has taken its place.
#[derive(Debug, PartialEq, Eq)]
struct Stamp {
    /// Windows needs none, as it does not let an open database be deleted.
    inode: Option<(u64, u64)>,
    size: u64,
    modified: SystemTime,
}

impl Stamp {
    fn of(path: &Path) -> io::Result<Self> {
        #[cfg(unix)]
        use std::os::unix::fs::MetadataExt;

        let metadata = fs::metadata(path)?;
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        Ok(Self {
            #[cfg(unix)]
            inode: Some((metadata.dev(), metadata.ino())),
            #[cfg(not(unix))]
            inode: None,
            size: metadata.len(),
            modified: metadata.modified()?,
        })
    }
}

/// SQLite would take such a file for a new one, and delete the log that holds all that is left of the store.
fn refuse_if_emptied(path: &Path) -> Result<(), Problem> {
    // The log is looked at first, as a store that is being created has a header before it has a log.
    let has_log = size_of_file(&path.with_extension("db-wal")).is_some_and(|size| size > 0);
    if has_log && size_of_file(path) == Some(0) { Err(Problem::Emptied) } else { Ok(()) }
}

/// While the log has a copy of the first page, SQLite does not look at the file's own. This asks it to, as reading the
/// file ourselves would release the locks that this process holds on it.
fn refuse_if_overwritten(path: &Path) -> Result<(), Problem> {
    let escaped = path.to_string_lossy().replace('%', "%25").replace('?', "%3F").replace('#', "%23");
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    let without_log = Connection::open_with_flags(format!("file:{escaped}?immutable=1"), flags);
    match without_log.and_then(|connection| connection.pragma_query(None, "user_version", |_| Ok(()))) {
        Err(error) if error.sqlite_error_code() == Some(ErrorCode::NotADatabase) => Err(error.into()),
        // Without its log, a sound file can look damaged in other ways.
        _ => Ok(()),
    }
}

pub(crate) fn size_of_file(path: &Path) -> Option<u64> {
    fs::metadata(path).ok().map(|metadata| metadata.len())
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
