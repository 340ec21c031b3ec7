//! The rows of trees and changes.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use crate::Result;
use crate::change::{Act, Batch, Change};
use crate::database::{Database, create, decode, encode, key};
use crate::node::now_ms;
use crate::tree::{Listing, Tree};

/// A change that has begun. Its lock tells other processes that it is alive; if it is dropped, the next scan ends it.
#[derive(Debug)]
pub struct Running {
    pub number: i64,
    pub(crate) workspace: PathBuf,
    _lock: File,
}

impl Database {
    pub fn listings(
        &self,
        workspace: &Path,
        is_wanted: impl Fn(&OsString) -> bool,
    ) -> Result<HashMap<OsString, Listing>> {
        let mut listings = HashMap::new();
        for (body,) in self.rows::<(Vec<u8>,)>("SELECT body FROM listings WHERE workspace = ?1", [key(workspace)])? {
            let (folder, rest) = postcard::take_from_bytes(&body)?;
            if is_wanted(&folder) {
                listings.insert(folder, decode(rest)?);
            }
        }
        Ok(listings)
    }

    pub fn store_tree(&self, workspace: &Path, tree: &mut Tree) -> Result<()> {
        for folder in std::mem::take(&mut tree.unstored) {
            let (workspace, name) = (key(workspace), folder.as_encoded_bytes());
            match tree.listing(&folder) {
                Some(listing) => {
                    let body = encode(&(&folder, listing))?;
                    self.execute("REPLACE INTO listings VALUES (?1, ?2, ?3)", (workspace, name, body))?
                }
                None => self.execute("DELETE FROM listings WHERE workspace = ?1 AND folder = ?2", (workspace, name))?,
            };
        }
        Ok(())
    }

    /// The innermost workspace that has snapshots, and is or holds `folder`.
    pub fn workspace_of(&self, folder: &Path) -> Result<Option<PathBuf>> {
        let known: Vec<(Vec<u8>,)> = self.rows("SELECT path FROM workspaces", [])?;
        Ok(folder.ancestors().find(|it| known.iter().any(|(path,)| path.as_bytes() == key(it))).map(Path::to_owned))
    }

    /// Those with a change from the time `since` on.
    pub fn workspaces_changed(&self, since: i64) -> Result<Vec<PathBuf>> {
        let paths: Vec<(Vec<u8>,)> = self.rows("SELECT DISTINCT workspace FROM changes WHERE time >= ?1", [since])?;
        Ok(paths.iter().map(|(path,)| path.to_path_lossy().into_owned()).collect())
    }

    /// The number and the time of the newest change that has been removed; zeros if none has.
    pub fn last_expired(&self, workspace: &Path) -> Result<(i64, i64)> {
        let query = "SELECT expired_number, expired_time FROM workspaces WHERE path = ?1";
        Ok(self.rows(query, [key(workspace)])?.pop().unwrap_or_default())
    }

    /// Newest first.
    pub fn changes(&self, workspace: &Path) -> Result<Vec<Change>> {
        self.changes_by(
            "SELECT number, time, running, body FROM changes WHERE workspace = ?1 ORDER BY 1 DESC",
            workspace,
        )
    }

    pub fn running_changes(&self, workspace: &Path) -> Result<Vec<Change>> {
        let query = "SELECT number, time, running, body FROM changes WHERE workspace = ?1 AND running ORDER BY 1 DESC";
        self.changes_by(query, workspace)
    }

    fn changes_by(&self, query: &str, workspace: &Path) -> Result<Vec<Change>> {
        let rows = self.rows::<(_, _, _, Vec<u8>)>(query, [key(workspace)])?.into_iter();
        rows.map(|(number, time, is_running, body)| Ok(Change { number, time, is_running, act: decode(&body)? }))
            .collect()
    }

    pub fn add_change(&self, workspace: &Path, act: &Act, is_running: bool) -> Result<i64> {
        let insert = "INSERT INTO changes (workspace, time, running, body) VALUES (?1, ?2, ?3, ?4)";
        self.execute(insert, (key(workspace), now_ms(), is_running, encode(act)?))?;
        Ok(self.connection.last_insert_rowid())
    }

    pub fn begin_change(&self, workspace: &Path, act: &Act) -> Result<Running> {
        let number = self.add_change(workspace, act, true)?;
        let lock = create(&self.lock_of(number))?;
        lock.try_lock().map_err(std::io::Error::from)?;
        Ok(Running { number, workspace: workspace.to_owned(), _lock: lock })
    }

    pub fn is_alive(&self, number: i64) -> bool {
        create(&self.lock_of(number)).is_ok_and(|file| file.try_lock().is_err())
    }

    /// One that changed nothing leaves no trace.
    pub fn end_change(&self, number: i64) -> Result<()> {
        _ = fs::remove_file(self.lock_of(number));
        self.execute("UPDATE changes SET running = FALSE WHERE number = ?1", [number])?;
        let delete = "DELETE FROM changes WHERE number = ?1 AND NOT EXISTS (SELECT 1 FROM batches WHERE change = ?1)";
        self.execute(delete, [number]).map(drop)
    }

    pub fn remove_change(&self, number: i64) -> Result<()> {
        self.execute("DELETE FROM batches WHERE change = ?1", [number])?;
        self.end_change(number)
    }

    pub fn add_batch(&self, change: i64, batch: &Batch) -> Result<()> {
        self.execute("INSERT INTO batches (change, body) VALUES (?1, ?2)", (change, encode(batch)?)).map(drop)
    }

    /// Each with its place among all batches. Oldest first.
    pub fn batches(&self, change: i64) -> Result<Vec<(i64, Batch)>> {
        let rows =
            self.rows::<(i64, Vec<u8>)>("SELECT seq, body FROM batches WHERE change = ?1 ORDER BY seq", [change])?;
        rows.into_iter().map(|(seq, body)| Ok((seq, decode(&body)?))).collect()
    }

    fn lock_of(&self, number: i64) -> PathBuf {
        self.folder.join("running").join(number.to_string())
    }
}
