//! Reads a folder and its repository, for a task's fingerprint and for snapshots.
//!
//! An agent may have written anything there, so nothing of it is run, and no special file is opened.

mod branches;
pub mod commits;
mod files;
pub mod git;
pub mod ignores;
mod memo;
mod outgoing;
mod pattern;
mod refs;
mod settings;
mod status;
mod stored;
mod tracked;
mod walk;

pub use branches::{Branches, Heads};
pub use files::{open_regular, open_untouched, read_regular};
pub use memo::stamp;
pub use refs::{HEAD, Refs, STASH_PREFIX};
pub use settings::Settings;
pub use status::Status;
pub use tracked::Tracked;
pub use walk::{Subfolders, walk};
