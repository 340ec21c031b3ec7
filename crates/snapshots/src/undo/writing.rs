//! Writes the steps to the disk. A file is replaced whole or not at all.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::{self, File, OpenOptions};
use std::io;
use std::path::Path;

use super::files::Step;
use crate::contents::Staged;
use crate::node::{Node, Stat};
use crate::{Error, Result};

/// A file has this name until it is whole. It is always the same, so one that a kill left goes with the next try.
pub(crate) const PARTIAL_FILE: &str = ".dsh-warrant-undo.tmp";

const OWNER_MAY_ALL: u32 = 0o700;

/// `steps` has each folder before what it holds.
pub(super) fn write(steps: &[Step], staged: &Staged) -> Result<()> {
    // A folder is open to its owner while it is worked in, and gets its own mode last.
    let mut modes = BTreeMap::new();
    for folder in steps.iter().flat_map(|step| step.path.parent().into_iter().chain([step.path.as_path()])) {
        let mode = fs::symlink_metadata(folder).ok().filter(fs::Metadata::is_dir).map(|it| Stat::of(&it).mode);
        if let Some(mode) = mode.filter(|mode| mode & OWNER_MAY_ALL != OWNER_MAY_ALL) {
            modes.extend(set_mode(folder, mode | OWNER_MAY_ALL).ok().map(|()| (folder, mode)));
        }
    }
    let each = |step: &Step, result: io::Result<()>| {
        result.map_err(|cause| Error::Interrupted { path: step.path.clone(), cause })
    };
    let written = steps.iter().rev().try_for_each(|step| each(step, clear(step))).and_then(|()| {
        steps.iter().try_for_each(|step| {
            modes.remove(step.path.as_path());
            modes.extend(if let Node::Folder { mode } = step.to { Some((step.path.as_path(), mode)) } else { None });
            each(step, make(step, staged))
        })
    });
    let closed = modes.iter().rev().filter(|(folder, _)| folder.is_dir()).map(|(folder, mode)| {
        set_mode(folder, *mode).map_err(|cause| Error::Interrupted { path: folder.to_path_buf(), cause })
    });
    closed.fold(written, Result::and)
}

/// Removes what a rename cannot replace.
fn clear(Step { path, from, to }: &Step) -> io::Result<()> {
    match from {
        Node::Missing => Ok(()),
        Node::Folder { .. } if to.is_folder() => Ok(()),
        Node::Folder { .. } => {
            _ = fs::remove_file(path.join(PARTIAL_FILE));
            fs::remove_dir(path)
        }
        _ if *to == Node::Missing || to.is_folder() => fs::remove_file(path),
        _ => Ok(()),
    }
}

fn make(Step { path, from, to }: &Step, staged: &Staged) -> io::Result<()> {
    let partial = path.with_file_name(PARTIAL_FILE);
    let replace = |write: &dyn Fn() -> io::Result<()>| {
        _ = fs::remove_file(&partial);
        write().and_then(|()| fs::rename(&partial, path)).inspect_err(|_| _ = fs::remove_file(&partial))
    };
    match to {
        Node::Folder { .. } if !from.is_folder() => fs::create_dir(path),
        Node::Link(target) => replace(&|| link(target, &partial)),
        Node::File { id, mode, .. } => replace(&|| {
            let mut options = OpenOptions::new();
            // It may hold a secret.
            #[cfg(unix)]
            std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
            let mut file = options.write(true).create_new(true).open(&partial)?;
            io::copy(&mut File::open(staged.path(*id))?, &mut file)?;
            // After a power cut, the rename could otherwise be on the disk without the content.
            if *from != Node::Missing {
                file.sync_data()?;
            }
            set_mode(&partial, *mode)
        }),
        _ => Ok(()),
    }
}

#[cfg(unix)]
fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(mode))
}

#[cfg(not(unix))]
fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    let mut permissions = fs::metadata(path)?.permissions();
    permissions.set_readonly(mode & 0o200 == 0);
    fs::set_permissions(path, permissions)
}

#[cfg(unix)]
fn link(target: &OsStr, path: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, path)
}

#[cfg(windows)]
fn link(target: &OsStr, path: &Path) -> io::Result<()> {
    use std::os::windows::fs::{symlink_dir, symlink_file};
    if path.with_file_name(target).is_dir() { symlink_dir(target, path) } else { symlink_file(target, path) }
}
