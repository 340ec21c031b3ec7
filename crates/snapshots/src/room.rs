//! Keeps the snapshots within their limits. The oldest go first.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs;
use std::path::Path;

use crate::change::{Batch, RefEdit};
use crate::database::{Database, decode, key};
use crate::node::{Id, Stat, now_ms};
use crate::tree::Listing;
use crate::{Limits, Result};

/// Snapshots never take the last of the disk, which the audit and the user's own work need more.
const LEFT_FREE_BYTES: u64 = 64 << 20;
/// What a row takes beside its content.
const ROW_BYTES: u64 = 100;
/// Finding the unused contents reads every listing, so it is done at most this often unless room is short.
const SWEEP_EVERY_MS: i64 = 3_600_000;

/// The room for the contents that one snapshot adds.
#[derive(Debug)]
pub(crate) struct Room<'a> {
    database: &'a Database,
    limits: Limits,
    workspace: &'a Path,
    used: u64,
    on_disk: u64,
    /// Contents that the snapshot uses, and that no stored listing names yet.
    spared: HashSet<Id>,
    is_exhausted: bool,
}

impl<'a> Room<'a> {
    pub fn new(database: &'a Database, limits: Limits, workspace: &'a Path) -> Result<Self> {
        let (used, on_disk) = (database.used_bytes()?, free_bytes(&database.folder).saturating_sub(LEFT_FREE_BYTES));
        Ok(Self { database, limits, workspace, used, on_disk, spared: HashSet::new(), is_exhausted: false })
    }

    pub fn spare(&mut self, id: Id) {
        self.spared.insert(id);
    }

    /// Whether a content of this size may be added. A full disk is no reason to remove what is saved.
    pub fn take(&mut self, bytes: u64, may_remove: bool) -> Result<bool> {
        let bytes = bytes + ROW_BYTES;
        if bytes > self.on_disk.min(self.limits.total_bytes) {
            return Ok(false);
        }
        if self.used + bytes > self.limits.total_bytes && may_remove && !self.is_exhausted {
            // A tenth more, so that the next file does not start this again.
            self.shrink_to(self.limits.total_bytes.saturating_sub(bytes.max(self.limits.total_bytes / 10)))?;
        }
        let fits = self.used + bytes <= self.limits.total_bytes;
        if fits {
            (self.used, self.on_disk) = (self.used + bytes, self.on_disk - bytes);
        }
        Ok(fits)
    }

    /// Removes what is too old, and what is over a limit that has been lowered.
    pub fn tidy(&mut self) -> Result<()> {
        self.expire(now_ms().saturating_sub(self.limits.age_ms), true)?;
        let due = now_ms().saturating_sub(SWEEP_EVERY_MS.min(self.limits.age_ms));
        if self.used > self.limits.total_bytes {
            self.shrink_to(self.limits.total_bytes)
        } else if self.database.connection.prepare_cached("SELECT 1 FROM upkeep WHERE swept < ?1")?.exists([due])? {
            self.sweep()
        } else {
            Ok(())
        }
    }

    fn shrink_to(&mut self, bytes: u64) -> Result<()> {
        self.sweep()?;
        let query = "SELECT time FROM changes WHERE NOT running
                     UNION ALL SELECT used FROM workspaces WHERE path != ?1 AND refs IS NOT NULL ORDER BY 1";
        let times: Vec<(i64,)> = self.database.rows(query, [key(self.workspace)])?;
        for (time,) in times.chunks(times.len() / 20 + 1).filter_map(<[_]>::last) {
            if self.used <= bytes {
                break;
            }
            self.expire(*time, false)?;
            self.sweep()?;
        }
        self.is_exhausted = self.used > bytes;
        Ok(())
    }

    /// Removes the changes up to `time`, and the trees of the other workspaces that were last used by then. A change
    /// that broke a repository may hold the only copy of its history, so it goes only by age.
    fn expire(&self, time: i64, is_by_age: bool) -> Result<()> {
        let database = self.database;
        let query = "SELECT number, workspace, time FROM changes WHERE time <= ?1 AND (?2 OR NOT running)";
        for (number, workspace, time) in database.rows::<(i64, Vec<u8>, i64)>(query, (time, is_by_age))? {
            let is_breakage = |(_, batch): &(i64, Batch)| batch.refs.iter().any(RefEdit::is_breakage);
            if is_by_age || !database.batches(number)?.iter().any(is_breakage) {
                database.remove_change(number)?;
                let update = "UPDATE workspaces SET expired_number = max(expired_number, ?2),
                              expired_time = max(expired_time, ?3) WHERE path = ?1";
                database.execute(update, (workspace, number, time))?;
            }
        }
        let idle = "UPDATE workspaces SET refs = NULL, version = 0 WHERE used <= ?1 AND path != ?2 AND refs IS NOT NULL
                    AND path NOT IN (SELECT workspace FROM changes WHERE running) RETURNING path";
        for (workspace,) in database.rows::<(Vec<u8>,)>(idle, (time, key(self.workspace)))? {
            database.execute("DELETE FROM listings WHERE workspace = ?1", [workspace])?;
        }
        Ok(())
    }

    /// Removes the contents that no tree and no change needs.
    fn sweep(&mut self) -> Result<()> {
        let database = self.database;
        let mut needed = self.spared.clone();
        for (body,) in database.rows::<(Vec<u8>,)>("SELECT body FROM listings", [])? {
            needed.extend(decode::<(OsString, Listing)>(&body)?.1.values().filter_map(|entry| entry.node.id()));
        }
        for (body,) in database.rows::<(Vec<u8>,)>("SELECT body FROM batches", [])? {
            needed
                .extend(decode::<Batch>(&body)?.edits.iter().flat_map(|it| [it.before.id(), it.after.id()]).flatten());
        }

        let stored = database.rows::<([u8; 20],)>("SELECT id FROM contents", [])?;
        let stored: HashSet<_> = stored.into_iter().map(|(id,)| Id(id)).collect();
        let mut in_packs: Vec<_> = needed.difference(&stored).copied().collect();
        for (pack, index) in database.packs()? {
            let (held, before) = (database.pack_index(index)?, in_packs.len());
            in_packs.retain(|id| !held.holds(*id));
            if in_packs.len() < before || needed.contains(&pack) {
                needed.extend([pack, index]);
            } else {
                database.execute("DELETE FROM packs WHERE pack = ?1", [pack.0])?;
            }
        }
        for id in stored.difference(&needed) {
            database.execute("DELETE FROM contents WHERE id = ?1", [id.0])?;
        }
        database.execute("UPDATE upkeep SET swept = ?1", [now_ms()])?;
        // Deleting a file cannot be rolled back, so what named it must be gone for good first.
        database.commit()?;
        for file in fs::read_dir(database.folder.join("large"))?.flatten() {
            let mut id = [0; 20];
            if hex::decode_to_slice(file.file_name().as_encoded_bytes(), &mut id).is_ok() && !needed.contains(&Id(id)) {
                fs::remove_file(file.path())?;
            }
        }
        self.used = database.used_bytes()?;
        Ok(())
    }
}

impl Database {
    /// A large file that is still in its repository takes no room of ours.
    fn used_bytes(&self) -> Result<u64> {
        let query = "SELECT (page_count - freelist_count) * page_size
                     FROM pragma_page_count, pragma_freelist_count, pragma_page_size";
        let pages: i64 = self.connection.query_row(query, [], |row| row.get(0))?;
        let large = fs::read_dir(self.folder.join("large"))?.flatten().filter_map(|file| file.metadata().ok());
        let own = large.map(|file| Stat::of(&file)).filter(|stat| !stat.has_other_names);
        Ok(pages.unsigned_abs() + own.map(|stat| stat.size).sum::<u64>())
    }
}

#[cfg(unix)]
fn free_bytes(folder: &Path) -> u64 {
    // Some file systems report no size at all.
    let disk = rustix::fs::statvfs(folder).ok().filter(|disk| disk.f_blocks > 0);
    disk.map_or(u64::MAX, |disk| disk.f_bavail.saturating_mul(disk.f_frsize))
}

#[cfg(not(unix))]
fn free_bytes(_: &Path) -> u64 {
    u64::MAX
}
