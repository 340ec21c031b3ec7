//! Removing old records in a way that the chain itself accounts for.

use rusqlite::Connection;

use crate::chain::append;
use crate::{AuditEntry, Error, Fault, Problem, Store};

/// Few enough that a step holds the write lock for milliseconds.
const RECORDS_PER_STEP: i64 = 256;

#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub enum Pruned {
    /// How many records went, which may be none.
    Records(i64),
    /// Nothing was removed, as that would have hidden this fault.
    Refused(Fault),
}

impl Store {
    /// Removes the oldest records, up to the first that is not from before `before`. Times are in milliseconds.
    ///
    /// The prune is recorded first, so the chain verifies at every step, and after a crash.
    pub fn prune(&mut self, before: i64, now: i64, despite_faults: bool) -> Result<Pruned, Error> {
        self.prune_for(("person", "audit prune"), before, now, despite_faults)
    }

    /// The same for `auditMaxDays`, if the oldest record is from before `due`. It gives the space back where that keeps
    /// no other writer waiting.
    pub fn expire(&mut self, before: i64, due: i64, now: i64) -> Result<Pruned, Error> {
        let query = "SELECT count(*) FROM audit WHERE seq = (SELECT min(seq) FROM audit) AND time < ?1";
        let is_due = self.read(|connection| Ok(connection.query_row(query, [due], |row| row.get(0))?))?;
        if is_due != Some(true) {
            return Ok(Pruned::Records(0));
        }
        let pruned = self.prune_for(("rule", "auditMaxDays"), before, now, false)?;
        self.shrink_in_steps()?;
        Ok(pruned)
    }

    fn prune_for(
        &mut self,
        (decider, command): (&str, &str),
        before: i64,
        now: i64,
        despite_faults: bool,
    ) -> Result<Pruned, Error> {
        let (count, through) = self.read(|connection| oldest(connection, before))?.unwrap_or_default();
        let Some(through) = through else { return Ok(Pruned::Records(0)) };
        let why = match self.verify(None)?.fault.filter(|fault| fault.seq() <= through) {
            Some(fault) if !despite_faults => return Ok(Pruned::Refused(fault)),
            Some(fault) => format!("removed the records up to {through}, although {fault}"),
            None => format!("removed the records up to {through}"),
        };

        let entry = AuditEntry {
            time: now,
            tool: "dsh-warrant".to_owned(),
            command: command.to_owned(),
            outcome: "pruned".to_owned(),
            decided_by: Some(decider.to_owned()),
            why,
            pruned: Some(through),
            ..AuditEntry::default()
        };
        if let Some(folder) = self.folder().filter(|folder| folder.is_tight()) {
            // There may be none. The next start of DSH sets it aside again.
            _ = folder.give_up_reserve();
        }
        self.write_patiently(|transaction| append(transaction, entry))?;
        self.write_in_steps(|transaction| remove_some(transaction, through))?;
        Ok(Pruned::Records(count))
    }
}

/// How many records are to go, and the `seq` of the last. A clock can be set back, so a later one may be older still.
fn oldest(connection: &Connection, before: i64) -> Result<(i64, Option<i64>), Problem> {
    let query = "SELECT count(*), max(seq) FROM audit WHERE seq < coalesce(
                     (SELECT seq FROM audit NOT INDEXED WHERE time >= ?1 ORDER BY seq LIMIT 1), ?2)";
    Ok(connection.query_row(query, (before, i64::MAX), |row| row.try_into())?)
}

/// False once none is left.
fn remove_some(connection: &Connection, through: i64) -> Result<bool, Problem> {
    let delete = "DELETE FROM audit WHERE seq IN (SELECT seq FROM audit WHERE seq <= ?1 ORDER BY seq LIMIT ?2)";
    let removed = connection.prepare_cached(delete)?.execute((through, RECORDS_PER_STEP))?;
    connection.prepare_cached("DELETE FROM audit_index WHERE last < (SELECT min(seq) FROM audit)")?.execute([])?;
    Ok(removed > 0)
}
