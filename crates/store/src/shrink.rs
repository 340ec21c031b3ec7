//! Giving the space of pruned records back to the disk.
//!
//! A store that was made with SQLite's incremental vacuum shrinks in short steps, while others write. An earlier one has
//! to be rebuilt once to get that. No other writer could work meanwhile, so it is done only while none is there.

use std::time::{Duration, Instant};

use rusqlite::{Connection, ErrorCode, OpenFlags};

use crate::folder::Folder;
use crate::locks::Turn;
use crate::{Error, Problem, Store};

/// A step's pages fit in the room that is set aside for a full disk.
const PAGES_PER_STEP: u32 = 128;
const LOCK_WAIT: Duration = Duration::from_secs(10);

impl Store {
    /// False if there is space to give back, and that needs a rebuild while another process has the store open.
    pub fn shrink(mut self) -> Result<bool, Error> {
        if self.shrink_in_steps()? {
            return Ok(true);
        }
        let (Some(folder), Some(closed)) = (self.folder().cloned(), self.reopened()) else { return Ok(true) };
        drop(self);
        match rebuild(&folder) {
            Err(Problem::Sqlite(error)) if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy) => Ok(false),
            rebuilt => rebuilt.map(|()| true).map_err(|problem| closed.error(problem)),
        }
    }

    /// False if there is space to give back, and that needs a rebuild.
    pub(crate) fn shrink_in_steps(&mut self) -> Result<bool, Error> {
        let found =
            self.read(|connection| Ok((number(connection, "freelist_count")?, number(connection, "auto_vacuum")?)))?;
        match found {
            None | Some((0, _)) => Ok(true),
            Some((_, 0)) => Ok(false),
            Some(_) => self.write_in_steps(|transaction| free_some(transaction)).map(|()| true),
        }
    }
}

/// It takes effect in a file that is still empty, or with the next rebuild.
pub(crate) fn allow_steps(connection: &Connection) -> Result<(), Problem> {
    Ok(connection.pragma_update(None, "auto_vacuum", "INCREMENTAL")?)
}

/// False once no free page is left. The file is cut when the log is next copied into it.
fn free_some(connection: &Connection) -> Result<bool, Problem> {
    let before = number(connection, "freelist_count")?;
    connection.pragma(None, "incremental_vacuum", PAGES_PER_STEP, |_| Ok(()))?;
    Ok((1..before).contains(&number(connection, "freelist_count")?))
}

fn rebuild(folder: &Folder) -> Result<(), Problem> {
    let _turn = Turn::to_write(folder, Instant::now() + LOCK_WAIT)?;
    let connection = Connection::open_with_flags(&folder.main, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    // SQLite is then busy at once if anything else has the log open.
    connection.busy_timeout(Duration::ZERO)?;
    connection.pragma_update(None, "locking_mode", "EXCLUSIVE")?;
    allow_steps(&connection)?;
    Ok(connection.execute_batch("VACUUM")?)
}

fn number(connection: &Connection, pragma: &str) -> Result<i64, Problem> {
    Ok(connection.pragma_query_value(None, pragma, |row| row.get(0))?)
}
