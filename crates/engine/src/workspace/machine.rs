//! The file system and the clock.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Read};
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use warrant_policy::{FileKind, Files};

use crate::workspace::git::{BRIEF_PATIENCE, Repository};

/// All that the engine reads of the machine. Tests put their own in its place.
pub trait Machine: Files + std::fmt::Debug {
    /// Milliseconds since the Unix epoch.
    fn now(&self) -> i64;

    /// Text that changes whenever the file does, in the form that plugins know as its version. `None` if it is missing.
    fn stamp(&self, path: &str) -> Option<String>;

    /// Follows links.
    fn is_directory(&self, path: &str) -> bool;
}

#[derive(Clone, Copy, Debug)]
pub struct ThisMachine;

impl Machine for ThisMachine {
    fn now(&self) -> i64 {
        let since_epoch = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        since_epoch.as_millis().try_into().unwrap_or(i64::MAX)
    }

    fn stamp(&self, path: &str) -> Option<String> {
        let metadata = fs::metadata(path).ok()?;
        #[cfg(unix)]
        {
            use std::os::unix::fs::MetadataExt;
            let nanoseconds = |seconds, fraction| i128::from(seconds) * 1_000_000_000 + i128::from(fraction);
            let modified = nanoseconds(metadata.mtime(), metadata.mtime_nsec());
            let changed = nanoseconds(metadata.ctime(), metadata.ctime_nsec());
            Some(format!("{}:{}:{}:{modified}:{changed}", metadata.dev(), metadata.ino(), metadata.len()))
        }
        #[cfg(not(unix))]
        Some(format!("{}:{:?}", metadata.len(), metadata.modified().ok()))
    }

    fn is_directory(&self, path: &str) -> bool {
        fs::metadata(path).is_ok_and(|metadata| metadata.is_dir())
    }
}

impl Files for ThisMachine {
    fn kind(&self, path: &str) -> Option<FileKind> {
        let kind = fs::symlink_metadata(path).ok()?.file_type();
        Some(if kind.is_symlink() {
            FileKind::Link(fs::read_link(path).ok()?.to_string_lossy().into_owned())
        } else if kind.is_dir() {
            FileKind::Directory
        } else if kind.is_file() {
            FileKind::File
        } else {
            FileKind::Special
        })
    }

    fn text(&self, path: &str, max_bytes: usize) -> Option<String> {
        let bytes = read_regular(Path::new(path), max_bytes)?;
        // Never as UTF-16: bash runs the lines after such a mark as they are, so decoding them would hide them.
        Some(encoding_rs::UTF_8.decode_with_bom_removal(&bytes).0.into_owned())
    }

    fn names(&self, directory: &str, limit: usize) -> Vec<String> {
        let entries = fs::read_dir(directory).into_iter().flatten().take(limit).flatten();
        entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect()
    }

    fn is_ignored(&self, workspace: &str, path: &str) -> bool {
        crate::workspace::ignores::is_ignored(Path::new(workspace), Path::new(path))
    }

    fn differing(&self, repository: &str, from: &str, to: &str) -> Option<Vec<String>> {
        let root = Path::new(repository);
        Repository::at(root, root).within(BRIEF_PATIENCE).differing(from, to).ok()
    }
}

/// The content of a regular file of at most `max_bytes`.
pub(crate) fn read_regular(path: &Path, max_bytes: usize) -> Option<Vec<u8>> {
    let limit = u64::try_from(max_bytes).ok()?;
    let size = fs::metadata(path).ok().filter(|metadata| metadata.is_file() && metadata.len() <= limit)?.len();
    let mut bytes = Vec::with_capacity(size.try_into().ok()?);
    // The size on record is no bound: a file can grow, and those under /proc report none.
    open_regular(path).ok()?.take(limit.saturating_add(1)).read_to_end(&mut bytes).ok()?;
    (bytes.len() <= max_bytes).then_some(bytes)
}

/// Opening a pipe waits for a writer, and opening a device can act on it, so the caller checks the kind first. It is
/// checked again on the handle, in case the path was swapped in between.
pub(crate) fn open_regular(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_NONBLOCK | libc::O_NOCTTY);
    let file = options.read(true).open(path)?;
    if file.metadata()?.is_file() { Ok(file) } else { Err(io::ErrorKind::InvalidInput.into()) }
}
