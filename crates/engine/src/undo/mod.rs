//! Snapshots as the engine and the command line use them.

mod act;
mod book;
mod settings;

use std::path::Path;

use warrant_snapshots::{Limits, Options, Snapshots};

pub(crate) use self::act::act_of;
pub use self::book::{UndoBook, UndoPreview};
pub use self::settings::SnapshotSettings;

/// `limits` is `None` for the command line, which keeps to those of the last session.
pub(crate) fn snapshots_in(home: &Path, dsh_home: &Path, limits: Option<Limits>) -> Snapshots {
    Snapshots::new(Options {
        folder: dsh_home.join("warrant").join("snapshots"),
        limits,
        home: home.to_owned(),
        // The last three matter only if that home is itself the workspace.
        left_out: ["", "warrant", "warrant-tasks", "sessions"].map(|name| dsh_home.join(name)).into(),
        is_disposable: warrant_policy::is_disposable,
        is_cache: warrant_policy::is_cache,
    })
}
