//! Git's ignore rules, read from text so that a manifest can keep the ones it was taken with.

use std::collections::HashMap;
use std::fs;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use bstr::ByteSlice;
use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder, gitconfig_excludes_path};
use serde::{Deserialize, Serialize};

use crate::git::{BRIEF_PATIENCE, Repository};
use crate::read_regular;

const MAX_FILE_BYTES: usize = 1 << 20;

/// An ignore file that applies to the whole workspace from outside it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct OuterFile {
    /// How many folders above the workspace its patterns start.
    height: usize,
    text: String,
}

/// The rules in force in one folder, weakest first.
#[derive(Clone, Debug, Default)]
pub struct IgnoreRules(Vec<Arc<(PathBuf, Gitignore)>>);

impl IgnoreRules {
    pub fn outside(workspace: &Path, files: &[OuterFile]) -> Self {
        files.iter().fold(Self::default(), |rules, file| match workspace.ancestors().nth(file.height) {
            Some(folder) => rules.with(folder, &file.text),
            None => rules,
        })
    }

    /// As in git, a line that is no valid pattern matches nothing.
    pub fn with(mut self, folder: &Path, text: &str) -> Self {
        let mut patterns = GitignoreBuilder::new(".");
        // A stored manifest keeps each file as it was saved, byte order mark included.
        let (text, _) = encoding_rs::UTF_8.decode_with_bom_removal(text.as_bytes());
        for line in text.lines() {
            patterns.add_line(None, line).ok();
        }
        self.0.extend(patterns.build().map(|patterns| Arc::new((folder.to_owned(), patterns))));
        self
    }

    /// Looks at `path` alone: the caller knows whether its folder is ignored.
    pub fn ignore(&self, path: &Path, is_folder: bool) -> bool {
        let verdict = self.0.iter().rev().find_map(|file| {
            let (folder, patterns) = file.as_ref();
            match patterns.matched(path.strip_prefix(folder).ok()?, is_folder) {
                Match::None => None,
                matched => Some(matched.is_ignore()),
            }
        });
        verdict.unwrap_or(false)
    }
}

/// Today's rules for all that lies under one folder. A `.gitignore` is read when a path first needs it.
#[derive(Debug)]
pub struct Ignores {
    top: PathBuf,
    repository: Option<Repository>,
    /// `None` for a folder that is itself ignored.
    by_folder: Mutex<HashMap<PathBuf, Option<IgnoreRules>>>,
}

impl Ignores {
    pub fn under(top: &Path, repository: Option<Repository>) -> Self {
        Self { top: top.to_owned(), repository, by_folder: Mutex::default() }
    }

    /// Whether they ignore the path, or a folder on the way to it.
    pub fn ignore(&self, path: &Path, is_folder: bool) -> bool {
        path.parent().and_then(|folder| self.rules_in(folder)).is_none_or(|rules| rules.ignore(path, is_folder))
    }

    fn rules_in(&self, folder: &Path) -> Option<IgnoreRules> {
        let mut known = self.by_folder.lock().unwrap_or_else(PoisonError::into_inner);
        let way: Vec<_> = folder.ancestors().take_while(|above| above.starts_with(&self.top)).collect();
        way.into_iter().rev().try_fold(IgnoreRules::default(), |above, folder| {
            let read = || {
                let inherited = match folder == self.top {
                    true => IgnoreRules::outside(folder, &outer_files(folder, self.repository.as_ref())),
                    false => Some(above).filter(|rules| !rules.ignore(folder, true))?,
                };
                Some(file_in(folder).iter().fold(inherited, |rules, text| rules.with(folder, text)))
            };
            known.entry(folder.to_owned()).or_insert_with(read).clone()
        })
    }
}

/// A folder's `.gitignore`. Git does not follow a link of that name.
pub fn file_in(folder: &Path) -> Option<String> {
    let file = folder.join(".gitignore");
    fs::symlink_metadata(&file).ok().filter(fs::Metadata::is_file).and_then(|_| text_of(&file))
}

fn text_of(file: &Path) -> Option<String> {
    read_regular(file, MAX_FILE_BYTES).map(|bytes| bytes.to_str_lossy().into_owned())
}

/// The user's and the repository's exclude files, and each `.gitignore` from the root to just above the workspace.
///
/// There are none if they ignore the workspace itself, as a repository of dotfiles does: it would hide everything.
pub fn outer_files(workspace: &Path, repository: Option<&Repository>) -> Vec<OuterFile> {
    let Some(repository) = repository else { return Vec::new() };
    let folders: Vec<&Path> = workspace.ancestors().take_while(|above| above.starts_with(repository.root())).collect();
    let top = folders.len().saturating_sub(1);

    let excludes = gitconfig_excludes_path().into_iter().chain([repository.exclude_file()]);
    let mut files: Vec<_> =
        excludes.filter_map(|file| text_of(&file)).map(|text| OuterFile { height: top, text }).collect();
    for (height, folder) in folders.iter().enumerate().rev() {
        if height < top && IgnoreRules::outside(workspace, &files).ignore(folder, true) {
            return Vec::new();
        }
        if height > 0 {
            files.extend(file_in(folder).map(|text| OuterFile { height, text }));
        }
    }
    files
}

/// Whether today's rules ignore `path` and git tracks nothing at or below it. When in doubt, they do not.
///
/// A path that does not exist may be about to become a folder, so `dist/` covers a missing `dist`.
pub fn is_ignored(workspace: &Path, path: &Path) -> bool {
    let (Ok(relative), Ok(workspace)) = (path.strip_prefix(workspace), workspace.canonicalize()) else { return false };
    let repository = Repository::around(&workspace).map(|repository| repository.within(BRIEF_PATIENCE));
    let is_plain = |part| matches!(part, Component::Normal(name) if !name.eq_ignore_ascii_case(".git"));
    if !relative.components().all(is_plain) {
        return false;
    }

    let path = workspace.join(relative);
    let is_folder = fs::symlink_metadata(&path).map_or(true, |found| found.is_dir());
    let matches = path != workspace && Ignores::under(&workspace, repository.clone()).ignore(&path, is_folder);
    let is_untracked = |repository: Repository| {
        relative.to_str().is_some_and(|path| repository.tracked(path).is_ok_and(|tracked| tracked.is_empty()))
    };
    matches && repository.is_none_or(is_untracked)
}
