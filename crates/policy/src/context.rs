//! The facts that a call is judged against.

use crate::Host;

/// Where a call starts.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Cwd {
    #[default]
    Workspace,
    At(String),
    /// A persistent shell went somewhere that the text did not show.
    Lost,
}

/// Paths are absolute and need not exist.
#[derive(Clone, Debug)]
pub struct Context {
    pub host: &'static Host,
    pub workspace: String,
    pub home: String,
    pub cwd: Cwd,
    /// The checked-out branch. By default it is read from the repository.
    pub branch: Option<String>,
    /// By default the host's folder in `home`.
    pub dsh_home: Option<String>,
    /// The temp folders, the one that `$TMPDIR` names first. By default the usual ones.
    pub temp: Option<Vec<String>>,
    /// The port of the host's web server, if it has one.
    pub host_port: Option<u16>,
    /// The bounds of the task that governs the call, if one does.
    pub scope: Option<std::sync::Arc<crate::Scope>>,
    /// The user's and the project's own rules.
    pub rules: crate::Rules,
    /// The paths that change only with the person's consent, if there are any.
    pub protection: Option<std::sync::Arc<crate::Protection>>,
}

impl Context {
    /// With no task, no rules and nothing protected.
    pub fn new(host: &'static Host, workspace: impl Into<String>, home: impl Into<String>) -> Self {
        let (cwd, branch, dsh_home, temp, host_port, scope, rules, protection) = Default::default();
        let (workspace, home) = (workspace.into(), home.into());
        Self { host, workspace, home, cwd, branch, dsh_home, temp, host_port, scope, rules, protection }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FileKind {
    File,
    Directory,
    /// A symbolic link, with its target as stored.
    Link(String),
    /// A device, pipe or socket.
    Special,
}

/// The policy's only view of the disk. Paths are absolute. No method may block.
pub trait Files {
    /// What is at `path`, without following a final link; `None` if nothing is.
    fn kind(&self, path: &str) -> Option<FileKind>;

    /// The content of a regular file of at most `max_bytes`, decoded as UTF-8 with replacement, and without
    /// a byte order mark. Never as UTF-16: a shell would run other text than was read.
    fn text(&self, path: &str, max_bytes: usize) -> Option<String>;

    /// At most `limit` of the names in a directory.
    fn names(&self, directory: &str, limit: usize) -> Vec<String>;

    /// Whether git ignores a path in the workspace. It need not exist. A tracked file is not ignored. `None` if git
    /// failed.
    fn is_ignored(&self, _workspace: &str, _path: &str) -> Option<bool> {
        Some(false)
    }

    /// What git says of the repository that has this root. `None` if it failed.
    fn heads(&self, _repository: &str) -> Option<Heads> {
        Some(Heads::default())
    }

    /// The paths, from the root of a repository, that differ between two of its commits. `None` if that is not known.
    fn differing(&self, _repository: &str, _from: &str, _to: &str) -> Option<Vec<String>> {
        None
    }

    /// What the repository around `folder` has that is in no commit. `None` if that is not known.
    fn unsaved_work(&self, _folder: &str) -> Option<UnsavedWork> {
        None
    }

    /// How many commits of the checked-out branch are neither in `revision` nor on a remote or a tag.
    fn commits_left_behind(&self, _folder: &str, _revision: &str) -> Option<usize> {
        None
    }
}

/// Branches, by their short names.
#[derive(Clone, Debug, Default)]
pub struct Heads {
    /// The one that is checked out.
    pub current: Option<String>,
    /// The default branch of each remote.
    pub defaults: Vec<String>,
}

/// Paths are from the repository's root.
#[derive(Clone, Debug, Default)]
pub struct UnsavedWork {
    pub changed: Vec<String>,
    pub untracked: Vec<String>,
    pub ignored: Vec<String>,
    pub stashes: usize,
}

/// A disk with nothing on it.
#[derive(Clone, Copy, Debug)]
pub struct NoFiles;

impl Files for NoFiles {
    fn kind(&self, _: &str) -> Option<FileKind> {
        None
    }

    fn text(&self, _: &str, _: usize) -> Option<String> {
        None
    }

    fn names(&self, _: &str, _: usize) -> Vec<String> {
        Vec::new()
    }
}
