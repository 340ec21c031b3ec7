//! The places where a workspace's rules files may be.

use std::fs;
use std::path::{Path, PathBuf};

use warrant_policy::{Author, Host, Rules};

use super::file::FileText;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Source {
    pub path: PathBuf,
    /// For a project's file, how many folders above the workspace its project is.
    pub levels: Option<usize>,
}

impl Source {
    pub fn of_user(dsh_home: &Path) -> Self {
        Self { path: dsh_home.join(Rules::USER_FILE), levels: None }
    }

    /// Nearest first. All of them hold, as a project's rules can only add limits.
    pub fn of_projects(host: &Host, workspace: &str) -> Vec<Self> {
        // Windows would give the path in a spelling that people do not use.
        let real = fs::canonicalize(workspace).ok().filter(|_| cfg!(unix));
        let folders = real.as_deref().unwrap_or(Path::new(workspace)).ancestors().enumerate();
        folders.map(|(levels, it)| Self { path: it.join(host.project_rules), levels: Some(levels) }).collect()
    }

    pub fn author(&self) -> Author {
        if self.levels.is_some() { Author::Project } else { Author::User }
    }

    pub fn is_above_workspace(&self) -> bool {
        self.levels.is_some_and(|levels| levels > 0)
    }

    /// The folder that the rules file is for.
    pub fn project(&self) -> &Path {
        self.path.ancestors().nth(2).unwrap_or(&self.path)
    }

    pub fn content(&self) -> Option<FileText> {
        // Above the workspace, a folder that cannot be entered, or that anyone could have made, is someone else's.
        let is_foreign = || fs::symlink_metadata(&self.path).is_err() || is_shared(self.project());
        if self.is_above_workspace() && is_foreign() { None } else { FileText::at(&self.path) }
    }
}

/// A folder such as `/tmp`.
#[cfg(unix)]
fn is_shared(folder: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    const STICKY_AND_WRITABLE_BY_ALL: u32 = 0o1002;
    fs::metadata(folder).is_ok_and(|it| it.mode() & STICKY_AND_WRITABLE_BY_ALL == STICKY_AND_WRITABLE_BY_ALL)
}

#[cfg(not(unix))]
fn is_shared(_: &Path) -> bool {
    false
}
