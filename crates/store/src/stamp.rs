//! Telling whether a store's files are still the ones that were opened.

use std::fs::{self, Metadata, Permissions};
use std::io;
use std::path::Path;
use std::time::SystemTime;

use crate::folder::Folder;

/// A device and an inode. Windows needs none, as it does not let an open database be deleted.
type FileId = Option<(u64, u64)>;

/// Differs once another file has taken the place of one of the three.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct FileIds {
    pub main: FileId,
    log: FileId,
    log_index: FileId,
}

/// Also differs once the main file has been written to, or its mode has changed.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Stamp {
    pub ids: FileIds,
    size: u64,
    modified: SystemTime,
    permissions: Permissions,
}

impl Stamp {
    pub fn of(folder: &Folder) -> io::Result<Self> {
        let main = fs::metadata(&folder.main)?;
        if !main.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        let ids = FileIds { main: id_of(&main), log: id_at(&folder.log), log_index: id_at(&folder.log_index) };
        Ok(Self { ids, size: main.len(), modified: main.modified()?, permissions: main.permissions() })
    }

    /// Opening a store creates the files beside the main one.
    pub fn with_side_files(self, folder: &Folder) -> Self {
        Self { ids: FileIds { log: id_at(&folder.log), log_index: id_at(&folder.log_index), ..self.ids }, ..self }
    }
}

fn id_at(path: &Path) -> FileId {
    id_of(&fs::metadata(path).ok()?)
}

#[cfg(unix)]
fn id_of(metadata: &Metadata) -> FileId {
    use std::os::unix::fs::MetadataExt;
    Some((metadata.dev(), metadata.ino()))
}

#[cfg(not(unix))]
fn id_of(_: &Metadata) -> FileId {
    None
}
