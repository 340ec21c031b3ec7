//! The files that make up a store, and the disk that they lie on.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

/// Room for a prune's record, for one of its steps, and for the log's pages that the main file lacks.
const RESERVE_BYTES: u64 = 2 << 20;
/// Below this the log, which grows to 4 MB, is kept short.
const TIGHT_BYTES: u64 = 16 << 20;
/// Below this a write may find no room.
const FULL_BYTES: u64 = 128 << 10;

/// `$DSH_HOME/warrant`.
#[derive(Clone, Debug)]
pub(crate) struct Folder {
    path: PathBuf,
    pub main: PathBuf,
    /// SQLite's write-ahead log, and its index in shared memory.
    pub log: PathBuf,
    pub log_index: PathBuf,
    /// What SQLite keeps during a write if it has no log.
    pub journal: PathBuf,
    /// Empty. Writers take turns by locking it.
    pub lock: PathBuf,
    /// Empty. It says that some machine reaches the folder over a network.
    network: PathBuf,
    /// A file that only takes up room. On a full disk, a prune deletes it to have room to work.
    reserve: PathBuf,
}

impl Folder {
    pub fn in_home(dsh_home: &Path) -> Self {
        let path = dsh_home.join("warrant");
        Self {
            main: path.join("warrant.db"),
            log: path.join("warrant.db-wal"),
            log_index: path.join("warrant.db-shm"),
            journal: path.join("warrant.db-journal"),
            lock: path.join("warrant.lock"),
            network: path.join("warrant.network"),
            reserve: path.join("warrant.reserve"),
            path,
        }
    }

    pub fn dsh_home(&self) -> Option<&Path> {
        self.path.parent()
    }

    pub fn create(&self) -> io::Result<()> {
        let mut folder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
        folder.recursive(true).create(&self.path)
    }

    /// A log needs shared memory, which two machines do not have.
    pub fn may_have_a_log(&self) -> bool {
        !self.network.exists() && is_local(&self.path)
    }

    /// Leaves a marker for the machine that serves the folder, which would otherwise take it for a local one.
    pub fn rule_out_a_log(&self) -> io::Result<()> {
        owner_only().create(true).open(&self.network).map(drop)
    }

    /// The main file has none of the files around it that a store in use has.
    pub fn is_main_file_alone(&self) -> bool {
        !self.lock.exists() && !has_content(&self.log)
    }

    pub fn is_tight(&self) -> bool {
        self.room().is_some_and(|room| room < TIGHT_BYTES)
    }

    pub fn is_full(&self) -> bool {
        self.room().is_some_and(|room| room < FULL_BYTES)
    }

    /// Takes at most a quarter of the room that is left.
    pub fn keep_reserve(&self) -> io::Result<()> {
        let wanted = self.room().map_or(RESERVE_BYTES, |room| RESERVE_BYTES.min(room / 4));
        if size_of_file(&self.reserve).is_some_and(|size| size >= wanted) {
            return Ok(());
        }
        // A file system that compresses would keep no room for zeros.
        let noise: Vec<u8> = (0..4096_u32).flat_map(|number| Sha256::digest(number.to_le_bytes())).collect();
        let mut file = owner_only().create(true).open(&self.reserve)?;
        (0..wanted.div_ceil(noise.len() as u64)).try_for_each(|_| file.write_all(&noise))
    }

    pub fn give_up_reserve(&self) -> io::Result<()> {
        fs::remove_file(&self.reserve)
    }

    /// The bytes that can still be written.
    #[cfg(unix)]
    fn room(&self) -> Option<u64> {
        let disk = self.path.ancestors().find_map(|folder| rustix::fs::statvfs(folder).ok())?;
        // Some file systems report no size at all.
        (disk.f_blocks > 0).then(|| disk.f_bavail.saturating_mul(disk.f_frsize))
    }

    #[cfg(not(unix))]
    fn room(&self) -> Option<u64> {
        None
    }
}

/// Names the local kinds, so that one which is not known gets the slower and safer treatment.
#[cfg(target_os = "linux")]
fn is_local(folder: &Path) -> bool {
    const KINDS: [u32; 10] = [
        0xef53,      // ext2, ext3 and ext4
        0x5846_5342, // XFS
        0x9123_683e, // Btrfs
        0x2fc1_2fc1, // ZFS
        0xf2f5_2010, // F2FS
        0xca45_1a4e, // bcachefs
        0xf15f,      // eCryptfs
        0x794c_7630, // overlayfs
        0x0102_1994, // tmpfs
        0x8584_58f6, // ramfs
    ];
    rustix::fs::statfs(folder).is_ok_and(|disk| KINDS.contains(&(disk.f_type as u32)))
}

#[cfg(target_os = "macos")]
fn is_local(folder: &Path) -> bool {
    rustix::fs::statfs(folder).is_ok_and(|disk| disk.f_flags & libc::MNT_LOCAL as u32 != 0)
}

/// A mapped drive resolves to its share.
#[cfg(windows)]
fn is_local(folder: &Path) -> bool {
    folder.canonicalize().is_ok_and(|path| !path.to_string_lossy().starts_with(r"\\?\UNC\"))
}

#[cfg(not(any(target_os = "linux", target_os = "macos", windows)))]
fn is_local(_: &Path) -> bool {
    false
}

/// For writing. SQLite gives its side files the mode of the main one.
pub(crate) fn owner_only() -> OpenOptions {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true);
    options
}

pub(crate) fn size_of_file(path: &Path) -> Option<u64> {
    fs::metadata(path).ok().map(|metadata| metadata.len())
}

pub(crate) fn has_content(path: &Path) -> bool {
    size_of_file(path).is_some_and(|size| size > 0)
}
