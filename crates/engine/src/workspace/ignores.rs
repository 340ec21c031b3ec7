//! Git's ignore rules, read from text so that a fingerprint can keep the ones it was taken with.

use std::fs;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use bstr::ByteSlice;
use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder, gitconfig_excludes_path};
use serde::{Deserialize, Serialize};

use crate::workspace::git::{BRIEF_PATIENCE, Repository};
use crate::workspace::machine::read_regular;

const MAX_FILE_BYTES: usize = 1 << 20;

/// An ignore file that applies to the whole workspace from outside it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct OuterFile {
    /// How many folders above the workspace its patterns start.
    height: usize,
    text: String,
}

/// The rules in force in one folder, weakest first.
#[derive(Clone, Debug, Default)]
pub(crate) struct IgnoreRules(Vec<Rc<(PathBuf, Gitignore)>>);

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
        self.0.extend(patterns.build().map(|patterns| Rc::new((folder.to_owned(), patterns))));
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

/// A folder's `.gitignore`. Git does not follow a link of that name.
pub(crate) fn file_in(folder: &Path) -> Option<String> {
    let file = folder.join(".gitignore");
    fs::symlink_metadata(&file).ok().filter(fs::Metadata::is_file).and_then(|_| text_of(&file))
}

fn text_of(file: &Path) -> Option<String> {
    read_regular(file, MAX_FILE_BYTES).map(|bytes| bytes.to_str_lossy().into_owned())
}

/// The user's and the repository's exclude files, and each `.gitignore` from the root to just above the workspace.
///
/// There are none if they ignore the workspace itself, as a repository of dotfiles does: it would hide everything.
pub(crate) fn outer_files(workspace: &Path, repository: Option<&Repository>) -> Vec<OuterFile> {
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
pub(crate) fn is_ignored(workspace: &Path, path: &Path) -> bool {
    let (Ok(relative), Ok(workspace)) = (path.strip_prefix(workspace), workspace.canonicalize()) else { return false };
    let repository = Repository::around(&workspace).map(|repository| repository.within(BRIEF_PATIENCE));
    let is_plain = |part| matches!(part, Component::Normal(name) if !name.eq_ignore_ascii_case(".git"));
    if !relative.components().all(is_plain) {
        return false;
    }

    let mut rules = IgnoreRules::outside(&workspace, &outer_files(&workspace, repository.as_ref()));
    let mut reached = workspace;
    let matches = relative.components().any(|name| {
        if let Some(text) = file_in(&reached) {
            rules = std::mem::take(&mut rules).with(&reached, &text);
        }
        reached.push(name);
        rules.ignore(&reached, fs::symlink_metadata(&reached).map_or(true, |found| found.is_dir()))
    });
    let is_untracked = |repository: Repository| {
        relative.to_str().is_some_and(|path| repository.tracked(path).is_ok_and(|tracked| tracked.is_empty()))
    };
    matches && repository.is_none_or(is_untracked)
}
