//! The file system and the clock.

use std::fs::{self, File, OpenOptions};
use std::io::Read;
use std::time::{SystemTime, UNIX_EPOCH};

use warrant_policy::{FileKind, Files};

/// All that the engine reads of the machine. Tests put their own in its place.
pub trait Machine: Files + std::fmt::Debug {
    /// Milliseconds since the Unix epoch.
    fn now(&self) -> i64;

    /// Text that changes whenever the file does, for one whose content cannot be read. `None` if it is missing.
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
        // Unlike the modification time, the change time cannot be set back.
        #[cfg(unix)]
        let changed = {
            use std::os::unix::fs::MetadataExt;
            (metadata.ino(), metadata.ctime(), metadata.ctime_nsec())
        };
        #[cfg(not(unix))]
        let changed = metadata.modified().ok();
        Some(format!("{} {changed:?}", metadata.len()))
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
        let limit = u64::try_from(max_bytes).ok()?;
        let mut bytes = Vec::new();
        // The size on record is no bound: a file can grow, and those under /proc report none.
        open_regular(path, limit)?.take(limit.saturating_add(1)).read_to_end(&mut bytes).ok()?;
        (bytes.len() <= max_bytes).then(|| String::from_utf8_lossy(&bytes).into_owned())
    }

    fn names(&self, directory: &str, limit: usize) -> Vec<String> {
        let entries = fs::read_dir(directory).into_iter().flatten().take(limit).flatten();
        entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect()
    }
}

/// Opening a pipe waits for a writer, and opening a device can act on it, so the kind is checked first. It is checked
/// again on the handle, in case the path was swapped in between.
fn open_regular(path: &str, max_bytes: u64) -> Option<File> {
    fs::metadata(path).ok().filter(|metadata| metadata.is_file() && metadata.len() <= max_bytes)?;
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_NONBLOCK | libc::O_NOCTTY);
    let file = options.read(true).open(path).ok()?;
    file.metadata().ok()?.is_file().then_some(file)
}
