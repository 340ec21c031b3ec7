//! `protect`: paths that change only with the person's consent.

mod commands;
mod git;
mod paths;

use crate::paths::{components, fold};
use crate::rules::{self, Rule};
use crate::wildcard::has_wildcard;
use crate::{ConfigError, Globs, Reason};

const KEY: &str = "protect";

#[derive(Debug)]
pub struct Protection {
    entries: Vec<String>,
    globs: Vec<Glob>,
}

/// A glob, cut before its first wildcard. The part before can be looked up on the disk, links and all.
#[derive(Debug)]
struct Glob {
    /// From the workspace.
    root: String,
    /// The names after it, with their case folded.
    rest: Vec<String>,
    matcher: Globs,
}

impl Protection {
    /// Globs are written as a task's `allowedPaths` are. `None` if there are none.
    pub fn new(globs: &[String]) -> Result<Option<Self>, ConfigError> {
        // It would match nothing, and so protect nothing.
        if let Some(index) = globs.iter().position(|glob| glob.trim() != glob) {
            let problem = "starts or ends with white space".to_owned();
            return Err(ConfigError { key: format!("{KEY}[{index}]"), problem });
        }
        let entries = Globs::new(KEY, globs)?.entries;
        let globs: Vec<_> = entries.iter().map(|entry| Glob::new(entry)).collect::<Result<_, _>>()?;
        Ok((!globs.is_empty()).then_some(Self { entries, globs }))
    }

    /// As they were written, with `/` between names.
    pub fn entries(&self) -> &[String] {
        &self.entries
    }

    /// The reason to add for a call that the policy could not be asked about.
    pub fn against_unread(tool: &str) -> Reason {
        let Rule { id, risk, why, instead, .. } = rules::PROTECT_POSSIBLE;
        Reason { rule: id, risk, message: why.replace("{}", tool), subject: tool.to_owned(), instead, span: None }
    }
}

impl Glob {
    fn new(entry: &str) -> Result<Self, ConfigError> {
        let is_plain = |name: &&str| !has_wildcard(name) && !name.contains('{');
        let root = components(entry).take_while(is_plain).collect::<Vec<_>>().join("/");
        let rest: Vec<_> = components(entry).skip_while(is_plain).collect();
        let matcher = Globs::new(KEY, &[format!("./{}", rest.join("/"))])?;
        Ok(Self { root, rest: rest.into_iter().map(fold).collect(), matcher })
    }

    /// Whether the names after the root lead to a match, or into a folder that is one.
    fn matches(&self, names: &[String]) -> bool {
        let matches_first =
            |count| names.get(..count).is_some_and(|names| self.matcher.is_match(&names.join("/"), true));
        self.rest.is_empty() || (1..=names.len()).any(matches_first)
    }

    fn may_match_below(&self, names: &[String]) -> bool {
        self.matcher.may_match_below(&names.join("/"), true)
    }
}
