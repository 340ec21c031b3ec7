//! The paths that a call is seen to change.

use std::fs;
use std::path::{Path, PathBuf};

use glob::{MatchOptions, Pattern};
use serde::{Deserialize, Serialize};

/// Past this, the folder that a pattern starts in stands for its matches.
const MAX_MATCHES: usize = 1000;

const AS_THE_SHELL: MatchOptions = MatchOptions {
    case_sensitive: !cfg!(windows),
    require_literal_separator: true,
    require_literal_leading_dot: false,
};

/// A path, and all that lies under it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Place {
    /// Absolute, with its links resolved.
    pub path: String,
    pub is_pattern: bool,
    /// The call deletes or replaces what is there.
    pub is_destroyed: bool,
}

impl Place {
    /// Tells the paths that are this place or lie in it.
    pub(crate) fn matcher(&self) -> impl Fn(&Path) -> bool + use<> {
        let (pattern, start) = (self.pattern(), self.start());
        let matches = move |path: &Path| {
            pattern.as_ref().is_none_or(|it| path.ancestors().any(|path| it.matches_path_with(path, AS_THE_SHELL)))
        };
        move |path| path.starts_with(&start) && matches(path)
    }

    /// The longest path that holds all of it.
    pub(crate) fn start(&self) -> PathBuf {
        let is_fixed = |name: &std::path::Component| !name.as_os_str().to_string_lossy().contains(['*', '?', '[']);
        Path::new(&self.path).components().take_while(|name| !self.is_pattern || is_fixed(name)).collect()
    }

    /// What to save so that all of it is saved, and so that the folders which are made on the way to it are seen.
    pub(crate) fn roots(&self) -> Vec<PathBuf> {
        let matches = (self.pattern().filter(|_| !self.path.contains("**")))
            .and_then(|_| glob::glob_with(&self.path, AS_THE_SHELL).ok())
            .map(|paths| paths.flatten().take(MAX_MATCHES).collect::<Vec<_>>());
        matches.filter(|paths| paths.len() < MAX_MATCHES).unwrap_or_else(|| {
            let start = self.start();
            let missing = start.ancestors().take_while(|path| fs::symlink_metadata(path).is_err()).last();
            vec![missing.unwrap_or(&start).to_owned()]
        })
    }

    /// `None` too for one that is not valid, which then stands for the whole folder that it starts in.
    fn pattern(&self) -> Option<Pattern> {
        Pattern::new(&self.path).ok().filter(|_| self.is_pattern)
    }
}
