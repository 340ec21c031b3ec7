//! Reads a folder and its repository, for a task's fingerprint and for snapshots.
//!
//! An agent may have written anything there, so nothing of it is run, and no special file is opened.

mod branches;
mod files;
pub mod git;
pub mod ignores;
mod outgoing;
mod refs;
mod status;
mod walk;

pub use branches::Branches;
pub use files::{open_regular, open_untouched, read_regular};
pub use refs::{HEAD, Refs, STASH_PREFIX};
pub use status::Status;
pub use walk::{Subfolders, walk};
