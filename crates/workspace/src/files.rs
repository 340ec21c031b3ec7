//! Opening files that someone else may have swapped for a pipe or a device.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Read};
use std::path::Path;

/// The content of a regular file of at most `max_bytes`.
pub fn read_regular(path: &Path, max_bytes: usize) -> Option<Vec<u8>> {
    let limit = u64::try_from(max_bytes).ok()?;
    let size = fs::metadata(path).ok().filter(|metadata| metadata.is_file() && metadata.len() <= limit)?.len();
    let mut bytes = Vec::with_capacity(size.try_into().ok()?);
    // The size on record is no bound: a file can grow, and those under /proc report none.
    open_regular(path).ok()?.take(limit.saturating_add(1)).read_to_end(&mut bytes).ok()?;
    (bytes.len() <= max_bytes).then_some(bytes)
}

/// Opening a pipe waits for a writer, and opening a device can act on it, so the caller checks the kind first. It is
/// checked again on the handle, in case the path was swapped in between.
pub fn open_regular(path: &Path) -> io::Result<File> {
    open_with(path, 0)
}

/// Like [`open_regular`], but spares Linux a write of the access time. There it fails on another user's file.
pub fn open_untouched(path: &Path) -> io::Result<File> {
    #[cfg(target_os = "linux")]
    return open_with(path, libc::O_NOATIME);
    #[cfg(not(target_os = "linux"))]
    open_regular(path)
}

#[cfg_attr(not(unix), allow(unused_variables))]
fn open_with(path: &Path, flags: i32) -> io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, flags | libc::O_NONBLOCK | libc::O_NOCTTY);
    let file = options.read(true).open(path)?;
    if file.metadata()?.is_file() { Ok(file) } else { Err(io::ErrorKind::InvalidInput.into()) }
}
