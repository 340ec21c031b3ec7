//! What a governed task may change.

use crate::{ConfigError, Globs};

#[derive(Debug)]
pub struct Scope {
    /// `None` puts no bound on paths.
    allowed_paths: Option<Globs>,
    pub(crate) protected_branches: Vec<String>,
    pub(crate) candidate_branch: Option<String>,
}

impl Scope {
    pub fn new(
        allowed_paths: Option<&[String]>,
        protected_branches: &[String],
        candidate_branch: Option<&str>,
    ) -> Result<Self, ConfigError> {
        let short = |branch: &str| branch.trim_start_matches("refs/heads/").to_owned();
        Ok(Self {
            allowed_paths: allowed_paths.map(|globs| Globs::new("allowedPaths", globs)).transpose()?,
            protected_branches: protected_branches.iter().map(|branch| short(branch)).collect(),
            candidate_branch: candidate_branch.map(short),
        })
    }

    /// Whether the task may change a file of this machine, given relative to the workspace.
    pub fn allows(&self, path: &str) -> bool {
        self.allows_on(path, cfg!(windows))
    }

    pub(crate) fn allows_on(&self, path: &str, is_windows: bool) -> bool {
        self.allowed_paths.as_ref().is_none_or(|globs| globs.is_match(path, is_windows))
    }

    /// Whether a folder is on the way to something allowed. An empty folder changes no file, so a near guess will do.
    pub(crate) fn may_hold_allowed(&self, folder: &str, is_windows: bool) -> bool {
        self.allowed_paths.as_ref().is_some_and(|globs| globs.may_match_below(folder, is_windows))
    }

    pub(crate) fn bounds_paths(&self) -> bool {
        self.allowed_paths.is_some()
    }
}
