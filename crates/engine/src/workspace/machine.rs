//! The file system and the clock.

use std::fs;
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use warrant_policy::bounds::Environment;
use warrant_policy::{FileKind, Files, Heads, UnsavedWork};
use warrant_workspace::git::{BRIEF_PATIENCE, LOOKUP_PATIENCE, Repository};
use warrant_workspace::{STASH_PREFIX, Status, read_regular};

/// A discard is rare, and `git status` takes a while in a large repository. Past this, the discard stays dangerous.
const STATUS_PATIENCE: Duration = Duration::from_millis(500);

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

impl ThisMachine {
    /// That of this process.
    pub fn environment() -> Environment {
        let texts =
            std::env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        Environment { variables: texts.collect(), is_macos: cfg!(target_os = "macos") }
    }
}

impl Machine for ThisMachine {
    fn now(&self) -> i64 {
        let since_epoch = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        since_epoch.as_millis().try_into().unwrap_or(i64::MAX)
    }

    fn stamp(&self, path: &str) -> Option<String> {
        warrant_workspace::stamp(Path::new(path))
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

    fn is_ignored(&self, workspace: &str, path: &str) -> Option<bool> {
        warrant_workspace::ignores::is_ignored(Path::new(workspace), Path::new(path)).ok()
    }

    fn heads(&self, repository: &str) -> Option<Heads> {
        let root = Path::new(repository);
        let heads = Repository::at(root, root).within(LOOKUP_PATIENCE).heads().ok()?;
        Some(Heads { current: heads.current.clone(), defaults: heads.defaults.clone() })
    }

    fn differing(&self, repository: &str, from: &str, to: &str) -> Option<Vec<String>> {
        let root = Path::new(repository);
        Repository::at(root, root).within(BRIEF_PATIENCE).differing(from, to).ok()
    }

    fn unsaved_work(&self, folder: &str) -> Option<UnsavedWork> {
        let repository = repository_at(folder)?;
        let Status { changed, untracked, ignored } = repository.status()?;
        let stashes = repository.refs().ok()?.keys().filter(|name| name.starts_with(STASH_PREFIX)).count();
        Some(UnsavedWork { changed, untracked, ignored, stashes })
    }

    fn commits_left_behind(&self, folder: &str, revision: &str) -> Option<usize> {
        repository_at(folder)?.commits_only_in("HEAD", &[revision, "--remotes", "--tags"]).ok()
    }
}

/// The one around a folder that exists, as seen from its root.
fn repository_at(folder: &str) -> Option<Repository> {
    let found = Repository::around(&Path::new(folder).canonicalize().ok()?)?;
    Some(Repository::at(found.root(), found.root()).within(STATUS_PATIENCE))
}
