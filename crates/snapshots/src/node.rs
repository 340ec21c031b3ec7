//! What is at one path.

use std::ffi::OsString;
use std::fs::Metadata;
use std::io::{self, Read};
use std::time::{SystemTime, UNIX_EPOCH};

use digest_io::IoWrapper;
use serde::{Deserialize, Serialize};
use sha1::{Digest, Sha1};

/// Names a content as git names a blob, so that one which a repository holds can be found there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Id(pub [u8; 20]);

impl Id {
    pub fn of(bytes: &[u8]) -> Self {
        Self(hasher(bytes.len() as u64).chain_update(bytes).finalize().into())
    }

    pub fn of_stream(mut bytes: impl Read, size: u64) -> io::Result<Self> {
        let mut hasher = IoWrapper(hasher(size));
        io::copy(&mut bytes, &mut hasher)?;
        Ok(Self(hasher.0.finalize().into()))
    }

    pub fn hex(self) -> String {
        hex::encode(self.0)
    }
}

fn hasher(size: u64) -> Sha1 {
    Sha1::new_with_prefix(format!("blob {size}\0"))
}

/// The order of the variants and fields is part of the format.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Node {
    /// Nothing is there.
    Missing,
    /// A file whose content is saved.
    File { id: Id, size: u64, mode: u32 },
    /// With its target, which is not followed.
    Link(OsString),
    /// What it holds is in a listing of its own.
    Folder { mode: u32 },
    /// A file that is too large or cannot be read, or for which there was no room.
    Uncopied { size: u64, stamp: u64 },
    /// A folder that holds too much to be saved.
    TooLarge,
    /// Build output, a cache, or a pipe, socket or device. It is not looked at.
    Skipped,
}

impl Node {
    pub fn is_folder(&self) -> bool {
        matches!(self, Self::Folder { .. })
    }

    /// Whether a path can be made to be this again.
    pub fn is_restorable(&self) -> bool {
        !matches!(self, Self::Uncopied { .. } | Self::TooLarge | Self::Skipped)
    }

    pub fn id(&self) -> Option<Id> {
        if let Self::File { id, .. } = self { Some(*id) } else { None }
    }
}

/// A node, with what tells that its file need not be read again.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub node: Node,
    pub stamp: Option<u64>,
}

impl From<Node> for Entry {
    fn from(node: Node) -> Self {
        Self { node, stamp: None }
    }
}

/// The parts of a file's metadata that differ by platform. Times are nanoseconds since the Unix epoch.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stat {
    pub size: u64,
    pub mode: u32,
    pub has_other_names: bool,
    inode: u64,
    modified: i64,
    changed: i64,
}

impl Stat {
    #[cfg(unix)]
    pub fn of(metadata: &Metadata) -> Self {
        use std::os::unix::fs::MetadataExt;
        let time = |seconds: i64, nanoseconds| seconds.saturating_mul(SECOND).saturating_add(nanoseconds);
        Self {
            size: metadata.len(),
            mode: metadata.mode() & 0o7777,
            has_other_names: metadata.nlink() > 1,
            inode: metadata.ino(),
            modified: time(metadata.mtime(), metadata.mtime_nsec()),
            changed: time(metadata.ctime(), metadata.ctime_nsec()),
        }
    }

    #[cfg(not(unix))]
    pub fn of(metadata: &Metadata) -> Self {
        let modified = metadata.modified().map_or(i64::MAX, nanoseconds);
        let mode = if metadata.permissions().readonly() { 0o555 } else { 0o755 };
        Self { size: metadata.len(), mode, has_other_names: false, inode: 0, modified, changed: modified }
    }

    /// Differs once the file has been written to. Unlike the modification time, the change time cannot be set back.
    pub fn stamp(&self) -> u64 {
        let facts = [self.size, self.inode, self.modified as u64, self.changed as u64, self.mode.into()];
        facts.into_iter().fold(0, |stamp: u64, fact| (stamp.rotate_left(23) ^ fact).wrapping_mul(0x9e37_79b9_7f4a_7c15))
    }

    /// For a large object of git's. Git touches it without changing it, and so does making a hard link.
    pub fn without_times(self) -> Self {
        Self { modified: 0, changed: 0, ..self }
    }

    /// False if it changed so lately that the next change could get the same time, and so the same stamp.
    pub fn is_settled(&self, now: i64) -> bool {
        let tick = if self.changed % SECOND == 0 { 2 * SECOND } else { SECOND / 50 };
        self.changed.saturating_add(tick) < now
    }
}

const SECOND: i64 = 1_000_000_000;

pub(crate) fn nanoseconds(time: SystemTime) -> i64 {
    time.duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos().try_into().unwrap_or(i64::MAX)
}

pub(crate) fn now_ms() -> i64 {
    nanoseconds(SystemTime::now()) / 1_000_000
}
