//! Reads DSH's session logs, a line at a time and in bounded memory. Only this module knows their formats.
//!
//! [`find`] gives one [`Log`] for each session under some paths. A [`Reader`] takes any stream of bytes.

mod event;
mod find;
mod json;
mod reader;
mod source;

pub use event::{Ending, Event, Outcome};
pub use find::{Found, Log, Unread, find};
pub use reader::{Header, LogEntry, Packing, Reader, Skipped};

/// The newest version of the log's format that is known.
const NEWEST_VERSION: u64 = 4;

/// Why a log, or the rest of one, cannot be read.
#[derive(Debug, thiserror::Error)]
pub enum Problem {
    #[error("it does not begin with the header of a DSH session")]
    NoHeader,
    #[error("it has log version {0}, and this release reads 0 to {NEWEST_VERSION}; upgrade dsh-warrant")]
    Version(String),
    #[error("it is a database; export its sessions from DSH Web, and replay the ZIP files")]
    Database,
    #[error("it is not a regular file")]
    Special,
    #[error("it holds no session log")]
    EmptyArchive,
    #[error("it is damaged after line {line}: {cause}")]
    Damaged { line: u64, cause: std::io::Error },
    #[error(transparent)]
    Zip(#[from] zip::result::ZipError),
    #[error(transparent)]
    Io(#[from] std::io::Error),
}
