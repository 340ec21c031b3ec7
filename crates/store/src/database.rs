//! Transactions, and how long they wait for each other.

use std::cell::RefCell;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rusqlite::{Connection, Transaction, TransactionBehavior};

use crate::connection::{Access, Open, size_of_file};
use crate::{Error, Problem, format};

/// The longest that one operation waits for locks. It runs on the host's event loop.
const LOCK_WAIT: Duration = Duration::from_millis(100);
/// For this long after a failure nothing waits at all, so that the waits of one tool call cannot add up.
const NO_WAIT_AFTER_FAILURE: Duration = Duration::from_secs(5);
/// The same as `LOCK_WAIT`, for work that no event loop waits for.
const PATIENT_LOCK_WAIT: Duration = Duration::from_secs(10);

/// Connects on first use and again after any failure, so it recovers as soon as the cause goes.
#[derive(Debug)]
pub struct Store {
    /// `None` for a store in memory.
    path: Option<PathBuf>,
    kept: RefCell<Option<Open>>,
    failed_at: Option<Instant>,
}

impl Store {
    /// The store of one DSH home. Touches nothing yet.
    pub fn at(dsh_home: &Path) -> Self {
        Self { path: Some(dsh_home.join("warrant").join("warrant.db")), kept: RefCell::default(), failed_at: None }
    }

    /// A store that nothing else sees, and that ends when it is dropped.
    pub fn in_memory() -> Self {
        Self { path: None, kept: RefCell::default(), failed_at: None }
    }

    /// The same file, for another thread. `None` for a store in memory.
    pub(crate) fn reopened(&self) -> Option<Self> {
        Some(Self { path: Some(self.path.clone()?), kept: RefCell::default(), failed_at: None })
    }

    /// The file is there and holds nothing, so that preparing it would begin a new chain.
    pub fn is_blank(&self) -> bool {
        self.path.as_deref().is_some_and(|path| size_of_file(path) == Some(0))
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

    /// The same, off the host's event loop.
    pub(crate) fn write_patiently<T>(
        &mut self,
        change: impl FnOnce(&Transaction) -> Result<T, Problem>,
    ) -> Result<T, Error> {
        self.write_by(Instant::now() + PATIENT_LOCK_WAIT, change).map_err(|problem| self.error(problem))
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
        let read = || {
            let Some(path) = &self.path else {
                return self.kept.borrow().as_ref().map(|open| query(&open.connection)).transpose();
            };
            let mut open = match Open::renew(self.kept.take(), path, Access::Read, Instant::now() + LOCK_WAIT) {
                Err(Problem::Io(error)) if error.kind() == ErrorKind::NotFound => return Ok(None),
                other => other?,
            };
            let snapshot = open.connection.transaction()?;
            let found = (format::of(&snapshot)? >= first).then(|| query(&snapshot)).transpose()?;
            snapshot.finish()?;
            self.kept.replace(Some(open));
            Ok(found)
        };
        read().map_err(|problem| self.error(problem))
    }

    fn write_by<T>(
        &mut self,
        deadline: Instant,
        change: impl FnOnce(&Transaction) -> Result<T, Problem>,
    ) -> Result<T, Problem> {
        let kept = self.kept.get_mut();
        let Some(path) = &self.path else {
            let open = kept.take().map_or_else(open_in_memory, Ok)?;
            return transact(&mut kept.insert(open).connection, change);
        };
        let mut open = Open::renew(kept.take(), path, Access::Write, deadline)?;
        let result = transact(&mut open.connection, change)?;
        *kept = Some(open);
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
    let mut open = Open::in_memory()?;
    transact(&mut open.connection, |_| Ok(()))?;
    Ok(open)
}
