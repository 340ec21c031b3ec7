//! Locks that hold whatever else the process opens.
//!
//! SQLite uses POSIX locks, and a process loses all of those on a file as soon as it closes any descriptor of it. DSH
//! does that whenever an agent reads the store's folder. The locks here belong to one descriptor each, and stand in
//! for SQLite's: a [`Turn`] for those of one write, and [`Pins`] for those that say "this log is in use".

use std::fs::{File, TryLockError};
use std::io::{self, ErrorKind};
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::{Duration, Instant};

use crate::Problem;
use crate::folder::{Folder, owner_only};
use crate::stamp::FileIds;

const POLL: Duration = Duration::from_micros(500);

/// A hold on the writers' lock file. While one is held, no other writer is at work.
#[derive(Debug)]
pub(crate) struct Turn(File);

impl Turn {
    pub fn to_write(folder: &Folder, deadline: Instant) -> Result<Self, Problem> {
        let open = || owner_only().create(true).open(&folder.lock);
        let file = match open() {
            Err(error) if error.kind() == ErrorKind::NotFound => folder.create().and_then(|()| open()),
            opened => opened,
        };
        Self::wait(file?, File::try_lock, deadline)
    }

    /// `None` if no writer has been here, as in a copy.
    pub fn to_read(folder: &Folder, deadline: Instant) -> Result<Option<Self>, Problem> {
        File::open(&folder.lock).ok().map(|file| Self::wait(file, File::try_lock_shared, deadline)).transpose()
    }

    fn wait(file: File, lock: fn(&File) -> Result<(), TryLockError>, deadline: Instant) -> Result<Self, Problem> {
        loop {
            match lock(&file) {
                Ok(()) => return Ok(Self(file)),
                Err(TryLockError::WouldBlock) if Instant::now() < deadline => std::thread::sleep(POLL),
                Err(TryLockError::WouldBlock) => return Err(Problem::Locked),
                Err(TryLockError::Error(error)) => return Err(error.into()),
            }
        }
    }
}

impl Drop for Turn {
    /// Closing is not enough while a child that is being started still has a copy of the descriptor.
    fn drop(&mut self) {
        _ = self.0.unlock();
    }
}

/// Keeps every SQLite, in any program, from deleting the log or resetting its index.
///
/// The connections of a process share one, as SQLite has them share one view of the index.
#[derive(Debug)]
pub(crate) struct Pins {
    ids: FileIds,
    _locked: Vec<File>,
}

static PINS: Mutex<Vec<Weak<Pins>>> = Mutex::new(Vec::new());

impl Pins {
    /// Call it once SQLite has opened the log, or it would take an old index for one that is in use.
    pub fn on(folder: &Folder, ids: FileIds) -> Result<Arc<Self>, Problem> {
        let mut all = PINS.lock().unwrap_or_else(PoisonError::into_inner);
        all.retain(|pins| pins.strong_count() > 0);
        if let Some(pins) = all.iter().filter_map(Weak::upgrade).find(|pins| pins.ids.main == ids.main) {
            return if pins.ids == ids { Ok(pins) } else { Err(Problem::LogReplaced) };
        }
        let pins = Arc::new(Self { ids, _locked: lock_as_sqlite_does(folder)? });
        all.push(Arc::downgrade(&pins));
        Ok(pins)
    }
}

/// The bytes are those of <https://sqlite.org/walformat.html>: the main file's shared range, and the byte of the
/// index that every user of it holds.
#[cfg(any(target_os = "linux", target_os = "macos"))]
fn lock_as_sqlite_does(folder: &Folder) -> io::Result<Vec<File>> {
    // A process that cannot write the index has not brought it up to date, so it must not lock it as if it had.
    let Ok(index) = File::options().read(true).write(true).open(&folder.log_index) else { return Ok(Vec::new()) };
    let main = File::open(&folder.main)?;
    match share_bytes(&main, 0x4000_0002, 510).and_then(|()| share_bytes(&index, 128, 1)) {
        // A kernel without such locks. The files stay open all the same, as closing them would drop SQLite's.
        Err(error) if error.kind() != ErrorKind::InvalidInput => Err(error),
        _ => Ok(vec![main, index]),
    }
}

/// The locks of Windows belong to one handle already, and other systems keep no log.
#[cfg(not(any(target_os = "linux", target_os = "macos")))]
fn lock_as_sqlite_does(_: &Folder) -> io::Result<Vec<File>> {
    Ok(Vec::new())
}

#[cfg(any(target_os = "linux", target_os = "macos"))]
#[expect(unsafe_code, reason = "no safe wrapper offers open file description locks on both systems")]
fn share_bytes(file: &File, start: libc::off_t, length: libc::off_t) -> io::Result<()> {
    use std::os::fd::AsRawFd;

    let lock = libc::flock {
        l_type: libc::F_RDLCK as _,
        l_whence: libc::SEEK_SET as _,
        l_start: start,
        l_len: length,
        l_pid: 0,
    };
    // SAFETY: the descriptor is open, and `lock` is the structure that this command reads.
    let status = unsafe { libc::fcntl(file.as_raw_fd(), libc::F_OFD_SETLK, &raw const lock) };
    if status == -1 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
