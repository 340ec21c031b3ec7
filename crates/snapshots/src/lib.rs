//! Saves a workspace before a call, notes what the call changed, and undoes that. `docs/undo.md` has the format.
//!
//! For each workspace the database holds its tree as last seen, and every content in it. A snapshot scans for what
//! differs from that tree, stores the new contents, and logs the differences as the edits of a change: of the call that
//! was running or, if none was, of the time between calls. Undoing applies a change's edits backwards.
//!
//! Every method here reads the disk and blocks.

mod authors;
mod change;
mod contents;
mod database;
mod git_folder;
mod history;
mod journal;
mod loss;
mod node;
mod period;
mod place;
mod recorder;
mod repositories;
mod room;
mod saving;
mod scan;
mod snapshots;
mod tree;
mod undo;

use std::path::PathBuf;

pub use authors::{Authors, Reversal};
pub use change::{Act, Origin};
pub use history::{ChangeSummary, History};
pub use journal::Running;
pub use period::{ChangedFiles, Loss, Period};
pub use place::Place;
use serde::{Deserialize, Serialize};
pub use snapshots::{Begun, Snapshots};
pub use undo::{Hindrance, Left, Plan, PlannedFile, Request, Selection, Undone};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Limits {
    pub file_bytes: u64,
    pub total_bytes: u64,
    pub age_ms: i64,
}

#[derive(Clone, Debug)]
pub struct Options {
    /// Where snapshots are kept.
    pub folder: PathBuf,
    /// `None` keeps to the limits that were last used.
    pub limits: Option<Limits>,
    /// A workspace that is or holds this folder is never saved whole.
    pub home: PathBuf,
    /// Folders that are not saved with a folder that holds them.
    pub left_out: Vec<PathBuf>,
    /// Whether a path in a project looks like build output or a cache. It is left out if git ignores it too.
    pub is_disposable: fn(&str) -> bool,
    /// Whether a name is a cache's. Outside a repository that is enough to leave it out.
    pub is_cache: fn(&str) -> bool,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("there are no snapshots of {}, or of a folder that holds it", .0.display())]
    UnknownWorkspace(PathBuf),
    #[error("this workspace has no change {0}")]
    UnknownChange(i64),
    #[error("change {0} has expired")]
    Expired(i64),
    #[error("some of the changes since that time have expired; name a later time")]
    PartlyExpired,
    #[error("change {0} is a call that is still running")]
    StillRunning(i64),
    #[error("the saved copy of {} is missing, or does not match its hash", .0.display())]
    Damaged(PathBuf),
    #[error("the workspace has changed since the plan was shown; look at it again")]
    PlanChanged,
    #[error("{} cannot be written: {cause}. What was put back stays; run the same undo again for the rest", path.display())]
    Interrupted { path: PathBuf, cause: std::io::Error },
    #[error("another process has held the snapshots for too long")]
    Locked,
    #[error("the snapshots have format {0}, which this release cannot read; upgrade dsh-warrant")]
    Newer(i32),
    #[error("the snapshots hold a damaged record: {0}")]
    Record(#[from] postcard::Error),
    #[error("the snapshots cannot be used: {0}")]
    Database(#[from] rusqlite::Error),
    #[error("the snapshots cannot be used: {0}")]
    Io(#[from] std::io::Error),
}

type Result<T> = std::result::Result<T, Error>;
