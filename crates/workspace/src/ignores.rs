//! Git's ignore rules, read from text so that a manifest can keep the ones it was taken with.

use std::collections::HashMap;
use std::fs;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};

use crate::git::{GitError, LOOKUP_PATIENCE, Repository};
use crate::pattern::Pattern;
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
pub struct IgnoreRules {
    files: Vec<Arc<(PathBuf, Vec<Pattern>)>>,
    ignores_case: bool,
}

impl IgnoreRules {
    /// None yet, as at the top of a repository.
    pub fn new(ignores_case: bool) -> Self {
        Self { files: Vec::new(), ignores_case }
    }

    pub fn with_outer(self, workspace: &Path, files: &[OuterFile]) -> Self {
        files.iter().fold(self, |rules, file| match workspace.ancestors().nth(file.height) {
            Some(folder) => rules.with(folder, &file.text),
            None => rules,
        })
    }

    pub fn with(mut self, folder: &Path, text: &str) -> Self {
        // A stored manifest keeps each file as it was saved, byte order mark included.
        let lines = text.strip_prefix('\u{feff}').unwrap_or(text).split('\n');
        let lines = lines.map(|line| line.strip_suffix('\r').unwrap_or(line));
        let patterns = lines.filter_map(|line| Pattern::parse(line.as_bytes(), self.ignores_case));
        self.files.push(Arc::new((folder.to_owned(), patterns.collect())));
        self
    }

    /// Looks at `path` alone: the caller knows whether its folder is ignored.
    pub fn ignore(&self, path: &Path, is_folder: bool) -> bool {
        let verdict = self.files.iter().rev().find_map(|file| {
            let (folder, patterns) = file.as_ref();
            let names = names_in(path.strip_prefix(folder).ok()?);
            patterns.iter().rfind(|pattern| pattern.matches(&names, is_folder))
        });
        verdict.is_some_and(|pattern| !pattern.is_exception)
    }
}

fn names_in(path: &Path) -> Vec<&[u8]> {
    path.iter().map(|name| name.as_encoded_bytes()).collect()
}

/// What a repository ignores apart from its `.gitignore` files.
#[derive(Clone, Debug, Default)]
pub struct Excludes {
    /// The user's exclude file, then the repository's.
    pub text: String,
    pub ignores_case: bool,
}

impl Excludes {
    pub fn of(repository: &Repository) -> Result<Self, GitError> {
        let settings = repository.settings()?;
        let texts = [&settings.excludes_file, &repository.exclude_file()].map(|file| text_of(file).unwrap_or_default());
        let text = texts.each_ref().map(|text| text.trim_start_matches('\u{feff}')).join("\n");
        Ok(Self { text, ignores_case: settings.ignores_case })
    }

    /// The rules at the repository's root, before its `.gitignore`. Those of a repository around it end there.
    pub fn rules(&self, root: &Path) -> IgnoreRules {
        IgnoreRules::new(self.ignores_case).with(root, &self.text)
    }
}

/// The rules that reach a workspace from its repository.
#[derive(Debug, Default)]
pub struct OuterRules {
    /// The excludes, and each `.gitignore` from the root to just above the workspace.
    ///
    /// There are none if they ignore the workspace itself, as a repository of dotfiles does: it would hide everything.
    pub files: Vec<OuterFile>,
    pub ignores_case: bool,
}

impl OuterRules {
    pub fn of(workspace: &Path, repository: Option<&Repository>) -> Result<Self, GitError> {
        let Some(repository) = repository else { return Ok(Self::default()) };
        let folders: Vec<_> = workspace.ancestors().take_while(|above| above.starts_with(repository.root())).collect();
        let top = folders.len().saturating_sub(1);

        let Excludes { text, ignores_case } = Excludes::of(repository)?;
        let mut outer = Self { files: vec![OuterFile { height: top, text }], ignores_case };
        for (height, folder) in folders.iter().enumerate().rev() {
            if height < top && outer.rules(workspace).ignore(folder, true) {
                return Ok(Self { files: Vec::new(), ignores_case });
            }
            if height > 0 {
                outer.files.extend(file_in(folder).map(|text| OuterFile { height, text }));
            }
        }
        Ok(outer)
    }

    pub fn rules(&self, workspace: &Path) -> IgnoreRules {
        IgnoreRules::new(self.ignores_case).with_outer(workspace, &self.files)
    }
}

/// Today's rules for all that lies under one folder. A `.gitignore` is read when a path first needs it.
///
/// If git fails, only the files in the folder count, so less is ignored.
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
                    true => OuterRules::of(folder, self.repository.as_ref()).unwrap_or_default().rules(folder),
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

/// Whether today's rules ignore `path` and git tracks nothing at or below it.
///
/// A path that does not exist may be about to become a folder, so `dist/` covers a missing `dist`.
pub fn is_ignored(workspace: &Path, path: &Path) -> Result<bool, GitError> {
    let is_plain = |part| matches!(part, Component::Normal(name) if !name.eq_ignore_ascii_case(".git"));
    let relative = path.strip_prefix(workspace).ok().filter(|relative| relative.components().all(is_plain));
    let (Some(relative), Ok(mut place)) = (relative, workspace.canonicalize()) else { return Ok(false) };
    let path = place.join(relative);
    let is_folder = fs::symlink_metadata(&path).map_or(true, |found| found.is_dir());

    let mut repository = Repository::around(&place).map(|repository| repository.within(LOOKUP_PATIENCE));
    // `None` from an ignored folder on.
    let mut rules = Some(OuterRules::of(&place, repository.as_ref())?.rules(&place));
    for (depth, name) in relative.iter().enumerate() {
        if depth > 0 && Repository::is_root(&place) && (rules.is_some() || tracks(repository.as_ref(), &place)?) {
            let inner = repository.insert(Repository::at(&place, &place).within(LOOKUP_PATIENCE));
            rules = Some(Excludes::of(inner)?.rules(&place));
        }
        rules = rules.map(|rules| file_in(&place).iter().fold(rules, |rules, text| rules.with(&place, text)));
        place.push(name);
        rules = rules.filter(|rules| !rules.ignore(&place, is_folder || place != path));
    }
    Ok(rules.is_none() && !tracks(repository.as_ref(), &path)?)
}

fn tracks(repository: Option<&Repository>, path: &Path) -> Result<bool, GitError> {
    let Some(repository) = repository else { return Ok(false) };
    let names = names_in(path.strip_prefix(repository.root()).unwrap_or(path));
    Ok(repository.index()?.holds(&names.join(&b'/')))
}
