//! Globs that a user writes for paths in the workspace.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::ConfigError;
use crate::disk::{components, fold};
use crate::wildcard::{has_wildcard, matches};

/// They start at the workspace. `*` stays within one folder, and an entry with no wildcard covers what is under it.
#[derive(Debug)]
pub struct Globs {
    exact: GlobSet,
    folded: GlobSet,
    /// Each entry, with one `/` between its names.
    pub(crate) entries: Vec<String>,
}

impl Globs {
    /// An error names the entry of the list `key` that is at fault.
    pub fn new(key: &str, written: &[String]) -> Result<Self, ConfigError> {
        let (mut exact, mut folded, mut entries) = (GlobSetBuilder::new(), GlobSetBuilder::new(), Vec::new());
        for (index, written) in written.iter().enumerate() {
            let fault = |problem: &str| ConfigError {
                key: format!("{key}[{index}]"),
                problem: format!("{written:?} {problem}"),
            };
            let compile = |glob: &str| {
                let built = GlobBuilder::new(glob).literal_separator(true).build();
                built.map_err(|error| fault(&format!("is not a valid glob ({})", error.kind())))
            };
            let slashed = with_slashes(written).map_err(fault)?;
            let entry = components(&slashed).collect::<Vec<_>>().join("/");
            let is_folder = !has_wildcard(&entry) || slashed.ends_with('/');
            let contents = is_folder.then(|| format!("{entry}/**").trim_start_matches('/').to_owned());
            for glob in std::iter::once(&entry).chain(&contents) {
                exact.add(compile(glob)?);
                // A range such as `[Z-a]` is no longer one once it is folded.
                folded.add(compile(&fold(glob)).or_else(|_| compile(glob))?);
            }
            entries.push(entry);
        }
        let build = |set: GlobSetBuilder| {
            set.build().map_err(|error| ConfigError { key: key.to_owned(), problem: error.to_string() })
        };
        Ok(Self { exact: build(exact)?, folded: build(folded)?, entries })
    }

    /// `path` is relative to the workspace.
    pub fn is_match(&self, path: &str, ignores_case: bool) -> bool {
        if ignores_case { self.folded.is_match(fold(path)) } else { self.exact.is_match(path) }
    }

    /// False only if nothing in `folder` can match. With `ignores_case`, `folder` comes folded.
    pub(crate) fn may_match_below(&self, folder: &str, ignores_case: bool) -> bool {
        self.entries.iter().any(|entry| {
            let glob = if ignores_case { &fold(entry) } else { entry };
            let fixed = components(glob).take_while(|name| *name != "**" && !name.contains('{'));
            fixed.zip(components(folder)).all(|(pattern, name)| matches(pattern, name))
        })
    }
}

/// The entry with `/` between its names, or what is wrong with it.
fn with_slashes(written: &str) -> Result<String, &'static str> {
    let slashed = written.replace('\\', "/");
    let has_drive = matches!(slashed.as_bytes(), [letter, b':', b'/', ..] if letter.is_ascii_alphabetic());
    let climbs = components(&slashed).any(|name| name == "..");
    if slashed.trim().is_empty() || slashed.starts_with(['/', '~']) || has_drive || climbs {
        Err("is not a path inside the workspace")
    } else if written.starts_with('!') {
        Err("is a negation, and only what is meant can be listed")
    } else if written.contains('\\') && written.contains(['/', '[', '{']) {
        Err("has a backslash that may be an escape; separate folders with /, and write [[] for a bracket")
    } else {
        Ok(slashed)
    }
}
