//! Transactions, and how long they wait for each other.

use std::cell::RefCell;
use std::io::ErrorKind;
use std::path::Path;
use std::time::{Duration, Instant};

use rusqlite::{Connection, Transaction, TransactionBehavior};

use crate::connection::{Access, Open};
use crate::folder::{Folder, size_of_file};
use crate::locks::Turn;
use crate::{Error, Problem, copies, format};

/// The longest that one operation waits for locks. It runs on the host's event loop.
const LOCK_WAIT: Duration = Duration::from_millis(100);
/// For this long after a failure nothing waits at all, so that the waits of one tool call cannot add up.
const NO_WAIT_AFTER_FAILURE: Duration = Duration::from_secs(5);
/// The same as `LOCK_WAIT`, for work that no event loop waits for.
const PATIENT_LOCK_WAIT: Duration = Duration::from_secs(10);
/// One decision checks several times that the store can be written. A check stands for this long.
const CHECK_STANDS_FOR: Duration = Duration::from_millis(10);

/// Connects on first use and again after any failure, so it recovers as soon as the cause goes.
#[derive(Debug)]
pub struct Store {
    /// `None` for a store in memory.
    folder: Option<Folder>,
    kept: RefCell<Option<Open>>,
    failed_at: Option<Instant>,
    checked_at: Option<Instant>,
}

/// How far a write goes once it is committed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reach {
    /// It survives a crash of the process.
    Log,
    /// It also survives a power cut or the loss of the log, at the cost of waiting for the disk.
    MainFile,
    /// The same, and the log is emptied.
    MainFileAlone,
}

impl Store {
    /// The store of one DSH home. Touches nothing yet.
    pub fn at(dsh_home: &Path) -> Self {
        Self::new(Some(Folder::in_home(dsh_home)))
    }

    /// A store that nothing else sees, and that ends when it is dropped.
    pub fn in_memory() -> Self {
        Self::new(None)
    }

    fn new(folder: Option<Folder>) -> Self {
        Self { folder, kept: RefCell::default(), failed_at: None, checked_at: None }
    }

    /// The same file, for another thread. `None` for a store in memory.
    pub fn reopened(&self) -> Option<Self> {
        self.folder.is_some().then(|| Self::new(self.folder.clone()))
    }

    /// `None` for a store in memory.
    pub fn dsh_home(&self) -> Option<&Path> {
        self.folder.as_ref()?.dsh_home()
    }

    /// The file is there and holds nothing, so that preparing it would begin a new chain.
    pub fn is_blank(&self) -> bool {
        self.folder.as_ref().is_some_and(|folder| size_of_file(&folder.main) == Some(0))
    }

    /// Creates or upgrades the store, and sets aside the room that a prune needs on a full disk.
    pub fn prepare(&mut self) -> Result<(), Error> {
        self.write(|_| Ok(()))?;
        // The store works without it.
        _ = self.folder.as_ref().map(Folder::keep_reserve);
        Ok(())
    }

    /// Fails if a write would, and adds nothing to the store. Call it after a read, which notices a changed file.
    pub fn check_writable(&mut self) -> Result<(), Error> {
        let has_failed = self.failed_at.is_some();
        let is_unchanged = self.kept.get_mut().as_ref().is_some_and(|open| open.access == Access::Write);
        if is_unchanged && !has_failed && self.checked_at.is_some_and(|time| time.elapsed() < CHECK_STANDS_FOR) {
            return Ok(());
        }
        if self.folder.as_ref().is_some_and(Folder::is_full) {
            return Err(self.error(Problem::Full));
        }
        // A quota or a failing disk shows only when a page is written. So after a failure, each check writes one.
        self.write(|transaction| {
            if has_failed {
                transaction.pragma_update(None, "user_version", format::NEWEST)?;
            }
            Ok(())
        })?;
        self.checked_at = Some(Instant::now());
        Ok(())
    }

    pub(crate) fn folder(&self) -> Option<&Folder> {
        self.folder.as_ref()
    }

    /// Runs `change` in a transaction that no other process can interleave with.
    pub(crate) fn write<T>(&mut self, change: impl FnOnce(&Transaction) -> Result<T, Problem>) -> Result<T, Error> {
        self.write_to(Reach::Log, change)
    }

    pub(crate) fn write_to<T>(
        &mut self,
        reach: Reach,
        change: impl FnOnce(&Transaction) -> Result<T, Problem>,
    ) -> Result<T, Error> {
        let failing = self.failed_at.is_some_and(|time| time.elapsed() < NO_WAIT_AFTER_FAILURE);
        let deadline = Instant::now() + if failing { Duration::ZERO } else { LOCK_WAIT };
        let result = self.write_by(deadline, reach, change);
        self.failed_at = result.is_err().then(Instant::now);
        result.map_err(|problem| self.error(problem))
    }

    /// The same, off the host's event loop.
    pub(crate) fn write_patiently<T>(
        &mut self,
        change: impl FnOnce(&Transaction) -> Result<T, Problem>,
    ) -> Result<T, Error> {
        self.write_by(Instant::now() + PATIENT_LOCK_WAIT, Reach::Log, change).map_err(|problem| self.error(problem))
    }

    /// Repeats `step` while it returns true. Other writers only poll for the lock, so it is left free most of the time.
    pub(crate) fn write_in_steps(&mut self, step: impl Fn(&Transaction) -> Result<bool, Problem>) -> Result<(), Error> {
        loop {
            let (more, took) = self.write_patiently(|transaction| {
                let began = Instant::now();
                Ok((step(transaction)?, began.elapsed()))
            })?;
            if !more {
                return Ok(());
            }
            std::thread::sleep(took * 3);
        }
    }

    /// Runs `query` on the store as it is at one moment, without creating or upgrading it. `None` if there is no store yet.
    pub(crate) fn read<T>(&self, query: impl FnOnce(&Connection) -> Result<T, Problem>) -> Result<Option<T>, Error> {
        self.read_since(1, query)
    }

    /// The same, for tables that came with the format `first`. A store that is still older has none of their rows.
    pub(crate) fn read_since<T>(
        &self,
        first: i32,
        query: impl FnOnce(&Connection) -> Result<T, Problem>,
    ) -> Result<Option<T>, Error> {
        let found = self.with_reader(|connection| {
            let snapshot = connection.transaction()?;
            let found = match format::of(&snapshot)? {
                format::EMPTY => return Err(Problem::Blank),
                format => (format >= first).then(|| query(&snapshot)).transpose()?,
            };
            snapshot.finish()?;
            Ok(found)
        });
        found.map(Option::flatten)
    }

    /// `None` if there is no store yet.
    pub(crate) fn with_reader<T>(
        &self,
        read: impl FnOnce(&mut Connection) -> Result<T, Problem>,
    ) -> Result<Option<T>, Error> {
        let attempt = || {
            let Some(folder) = &self.folder else {
                return self.kept.borrow_mut().as_mut().map(|open| read(&mut open.connection)).transpose();
            };
            let (mut open, _turn) = match reader(self.kept.take(), folder) {
                Err(Problem::Io(error)) if error.kind() == ErrorKind::NotFound => return Ok(None),
                other => other?,
            };
            let found = read(&mut open.connection)?;
            self.kept.replace(Some(open).filter(Open::has_log));
            Ok(Some(found))
        };
        attempt().map_err(|problem| self.error(problem))
    }

    pub(crate) fn error(&self, problem: Problem) -> Error {
        Error { path: self.folder.as_ref().map_or_else(|| ":memory:".into(), |folder| folder.main.clone()), problem }
    }

    fn write_by<T>(
        &mut self,
        deadline: Instant,
        reach: Reach,
        change: impl FnOnce(&Transaction) -> Result<T, Problem>,
    ) -> Result<T, Problem> {
        let kept = self.kept.get_mut();
        let Some(folder) = &self.folder else {
            let open = kept.take().map_or_else(open_in_memory, Ok)?;
            return transact(&mut kept.insert(open).connection, change);
        };
        let _turn = Turn::to_write(folder, deadline)?;
        let mut open = match kept.take() {
            Some(open) if open.will_do(folder, Access::Write) => open.waiting_until(deadline)?,
            stale => Open::replace(stale, folder, Access::Write, deadline)?,
        };
        let (has_log, has_marked) = (open.has_log(), open.has_marked);
        let (is_newly_marked, result) = transact(&mut open.connection, |transaction| {
            if !has_log {
                copies::unmark(transaction)?;
            }
            Ok((has_log && !has_marked && copies::mark(transaction)?, change(transaction)?))
        })?;
        open.has_marked = true;
        match reach {
            Reach::Log if !is_newly_marked => {}
            Reach::Log | Reach::MainFile => open.checkpoint("PASSIVE"),
            Reach::MainFileAlone => open.checkpoint("TRUNCATE"),
        }
        // Without a log, each use opens the file anew: only that makes a network folder show what others wrote.
        *kept = Some(open).filter(Open::has_log);
        Ok(result)
    }
}

/// A writer leaves the main file whole. If it cannot, the log still has every record.
impl Drop for Store {
    fn drop(&mut self) {
        if let (Some(folder), Some(open)) = (&self.folder, self.kept.get_mut())
            && open.access == Access::Write
            && open.has_the_same_files(folder)
        {
            _ = self.write_by(Instant::now(), Reach::MainFileAlone, |transaction| copies::unmark(transaction));
        }
    }
}

/// With a write-ahead log, a reader takes the lock file only to connect, and goes on if it cannot. With no log, it
/// holds the lock while it reads.
fn reader(kept: Option<Open>, folder: &Folder) -> Result<(Open, Option<Turn>), Problem> {
    let deadline = || Instant::now() + LOCK_WAIT;
    match kept {
        Some(open) if open.will_do(folder, Access::Read) => Ok((open.waiting_until(deadline())?, None)),
        stale => {
            let turn = match Turn::to_read(folder, deadline()) {
                Err(_) if folder.log.exists() => None,
                turn => turn?,
            };
            let open = Open::replace(stale, folder, Access::Read, deadline())?;
            let turn = turn.filter(|_| !open.has_log());
            Ok((open, turn))
        }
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
    let mut open = Open::in_memory()?;
    transact(&mut open.connection, |_| Ok(()))?;
    Ok(open)
}
