//! What a governed task may change.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::ConfigError;
use crate::paths::components;
use crate::wildcard::{has_wildcard, matches};

#[derive(Debug)]
pub struct Scope {
    /// `None` puts no bound on paths.
    allowed_paths: Option<GlobSet>,
    written: Vec<String>,
    pub(crate) protected_branches: Vec<String>,
    pub(crate) candidate_branch: Option<String>,
}

impl Scope {
    /// Globs start at the workspace. `*` stays within one folder, and an entry with no wildcard covers what is under it.
    pub fn new(
        allowed_paths: Option<&[String]>,
        protected_branches: &[String],
        candidate_branch: Option<&str>,
    ) -> Result<Self, ConfigError> {
        let short = |branch: &str| branch.trim_start_matches("refs/heads/").to_owned();
        Ok(Self {
            allowed_paths: allowed_paths.map(compile).transpose()?,
            written: allowed_paths.unwrap_or_default().to_vec(),
            protected_branches: protected_branches.iter().map(|branch| short(branch)).collect(),
            candidate_branch: candidate_branch.map(short),
        })
    }

    /// Whether the task may change a file, given relative to the workspace.
    pub fn allows(&self, path: &str) -> bool {
        self.allowed_paths.as_ref().is_none_or(|globs| globs.is_match(path))
    }

    /// Whether a folder is on the way to something allowed. An empty folder changes no file, so a near guess will do.
    pub(crate) fn may_hold_allowed(&self, folder: &str) -> bool {
        let leads_to = |glob: &String| {
            let fixed = components(glob).take_while(|name| *name != "**" && !name.contains('{'));
            fixed.zip(components(folder)).all(|(pattern, name)| matches(pattern, name))
        };
        self.written.iter().any(leads_to)
    }

    pub(crate) fn bounds_paths(&self) -> bool {
        self.allowed_paths.is_some()
    }
}

fn compile(globs: &[String]) -> Result<GlobSet, ConfigError> {
    let mut set = GlobSetBuilder::new();
    for (index, written) in globs.iter().enumerate() {
        let fault = |problem: &str| ConfigError {
            key: format!("allowedPaths[{index}]"),
            problem: format!("{written:?} {problem}"),
        };
        if written.trim().is_empty() || written.starts_with(['/', '~']) || components(written).any(|name| name == "..")
        {
            return Err(fault("is not a path inside the workspace"));
        }
        if written.starts_with('!') {
            return Err(fault("is a negation, and only what is allowed can be listed"));
        }
        if written.contains('\\') {
            return Err(fault("has a backslash; folders are separated by /"));
        }
        let glob = components(written).collect::<Vec<_>>().join("/");
        let is_folder = !has_wildcard(&glob) || written.ends_with('/');
        let contents = is_folder.then(|| format!("{glob}/**").trim_start_matches('/').to_owned());
        for glob in std::iter::once(glob).chain(contents) {
            let built = GlobBuilder::new(&glob).literal_separator(true).build();
            set.add(built.map_err(|error| fault(&format!("is not a valid glob ({})", error.kind())))?);
        }
    }
    set.build().map_err(|error| ConfigError { key: "allowedPaths".to_owned(), problem: error.to_string() })
}
