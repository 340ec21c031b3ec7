//! A manifest lists each file of a workspace with a hash of its content, so that later changes can be found.
//!
//! A manifest keeps the ignore rules that it was taken with and compares by those, so a rule written later hides
//! nothing. A file that git tracks, or tracked then, counts whatever the rules say. Taking and comparing read every
//! file and block until they are done.

mod changes;
mod commits;
mod content;
mod frozen_rules;
mod held;
mod history;
mod host_files;
mod leftovers;
mod scan;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::{fmt, io};

use bstr::{BStr, BString, ByteSlice};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use warrant_workspace::Tracked;
use warrant_workspace::git::{GitError, Repository};
use warrant_workspace::ignores::{self, Excludes, IgnoreRules, OuterFile, OuterRules};

pub use self::changes::{ChangeKind, FileChange, FileDiff, NoDiff, Recollection};
pub use self::commits::{CommitChange, PushedRef};
use self::content::Content;
use self::frozen_rules::FrozenRules;
use self::history::GitState;
pub use self::history::MovedRef;
use self::leftovers::{is_ignored_cache, of_submodules};
use self::scan::{Contents, Scan};
use crate::Runtime;

/// The first byte of a stored manifest.
const FORMAT: u8 = 1;

#[derive(Debug, thiserror::Error)]
pub enum ManifestError {
    #[error("the workspace cannot be read: {0}")]
    Workspace(#[from] io::Error),
    #[error(transparent)]
    Git(#[from] GitError),
    #[error("the stored fingerprint is damaged, or was written by another version of dsh-warrant")]
    Format,
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Manifest {
    contents: Contents,
    outer_ignore_files: Vec<OuterFile>,
    ignore_files: FrozenRules,
    /// `None` without git.
    history: Option<GitState>,
}

/// The changes since a manifest was taken that the task does not allow.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct Drift {
    /// Added, changed, deleted or unreadable; relative to the workspace, in order. An unreadable folder ends in `/`.
    pub paths: Vec<String>,
    pub refs: Vec<MovedRef>,
}

impl Drift {
    pub fn is_empty(&self) -> bool {
        self.paths.is_empty() && self.refs.is_empty()
    }
}

impl Manifest {
    /// Fails if the workspace cannot be listed, or is in a repository that git cannot read.
    pub fn take(
        workspace: impl AsRef<Path>,
        protected_branches: &[String],
        host_home: Option<(&Runtime, &Path)>,
    ) -> Result<Self, ManifestError> {
        let workspace = &workspace.as_ref().canonicalize()?;
        let repository = Repository::around(workspace);
        let history = repository.as_ref().map(|git| GitState::read(git, workspace, protected_branches)).transpose()?;
        let outer = OuterRules::of(workspace, repository.as_ref())?;

        let of_host = host_home.map(|(runtime, home)| host_files::ignore_rules(runtime, home, workspace));
        let ignore_files = Mutex::new(FrozenRules::new(outer.ignores_case));
        let tracked = Tracked::new(tracked_by(repository)?, outer.ignores_case);
        let scan = Scan { workspace, rules: outer.rules(workspace), tracked, skips: &|_| false };
        let contents = scan.run(|folder, prefix, inherited| {
            let added =
                of_host.iter().flatten().filter(|(place, _)| place == folder).map(|(_, text)| (*text).to_owned());
            let text = ignores::file_in(folder).into_iter().chain(added).reduce(|first, second| first + &second);
            // An inner repository that git cannot read has no excludes, so more of its files count.
            let excludes = (!prefix.is_empty() && Repository::is_root(folder))
                .then(|| Excludes::of(&Repository::at(folder, folder)).unwrap_or_default());
            let own = FrozenRules::of_folder(prefix, excludes, text);
            let rules = own.in_folder(folder, prefix, inherited);
            ignore_files.lock().unwrap_or_else(PoisonError::into_inner).extend(own);
            rules
        })?;
        let ignore_files = ignore_files.into_inner().unwrap_or_else(PoisonError::into_inner);
        Ok(Self { contents, outer_ignore_files: outer.files, ignore_files, history })
    }

    /// Compares the workspace as it is now. `allows` is given paths relative to it, with `/` between names, and with
    /// U+FFFD for bytes that are not UTF-8.
    ///
    /// A file that equals a protected branch's version does not count. One that cannot be read always does.
    pub fn drift(&self, workspace: impl AsRef<Path>, allows: impl Fn(&str) -> bool) -> Result<Drift, ManifestError> {
        let workspace = &workspace.as_ref().canonicalize()?;
        let allows = |path: &BStr| allows(&path.to_str_lossy());

        let contents = self.scan(workspace, &allows)?;
        let mut differing: BTreeSet<_> =
            self.differing(&contents).filter(|path| !allows(path.as_bstr())).cloned().collect();
        let refs = match &self.history {
            Some(history) => history.review(workspace, &contents, &allows, &mut differing)?,
            None => Vec::new(),
        };
        let now = self.history.as_ref().filter(|_| !differing.is_empty()).map(|it| it.reread(workspace)).transpose()?;
        for path in of_submodules(now.as_ref(), workspace, &differing, &contents)? {
            differing.remove(&path);
        }
        Ok(Drift { paths: differing.iter().map(ToString::to_string).collect(), refs })
    }

    /// The workspace as it is now, by this manifest's ignore rules.
    pub fn retake(&self, workspace: impl AsRef<Path>) -> Result<Self, ManifestError> {
        let workspace = &workspace.as_ref().canonicalize()?;
        Ok(Self {
            contents: self.scan(workspace, &|_| false)?,
            outer_ignore_files: self.outer_ignore_files.clone(),
            ignore_files: self.ignore_files.clone(),
            history: self.history.as_ref().map(|history| history.reread(workspace)).transpose()?,
        })
    }

    /// The paths that `later` does not hold as this does, in order. One that cannot be read always counts.
    pub fn differences(&self, later: &Self) -> Vec<String> {
        self.differing(&later.contents).map(ToString::to_string).collect()
    }

    pub fn moved_refs(&self, later: &Self, workspace: impl AsRef<Path>) -> Result<Vec<MovedRef>, ManifestError> {
        let Some((then, now)) = self.history.as_ref().zip(later.history.as_ref()) else { return Ok(Vec::new()) };
        Ok(then.moved(&then.repository(workspace.as_ref()), now)?)
    }

    /// SHA-256 of every path and its content, in hex. A commit does not change it.
    pub fn digest(&self) -> Result<String, ManifestError> {
        let bytes = postcard::to_extend(&self.contents, Vec::new()).map_err(|_| ManifestError::Format)?;
        Ok(hex::encode(Sha256::digest(bytes)))
    }

    pub fn has(&self, path: &str) -> bool {
        self.contents.contains_key(path.as_bytes())
    }

    /// `prefix` ends in `/`.
    pub fn has_files_in(&self, prefix: &str) -> bool {
        self.contents.range(BString::from(prefix)..).next().is_some_and(|(path, _)| path.starts_with(prefix.as_bytes()))
    }

    /// As if these moves had been made before it was taken.
    pub fn with_refs_moved(&self, moves: &[MovedRef]) -> Self {
        Self { history: self.history.clone().map(|history| history.after(moves)), ..self.clone() }
    }

    pub fn file_count(&self) -> usize {
        self.contents.len()
    }

    /// 34 bytes a file, and its path.
    pub fn to_bytes(&self) -> Result<Vec<u8>, ManifestError> {
        postcard::to_extend(self, vec![FORMAT]).map_err(|_| ManifestError::Format)
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ManifestError> {
        match bytes.split_first() {
            Some((&FORMAT, rest)) => postcard::from_bytes(rest).map_err(|_| ManifestError::Format),
            _ => Err(ManifestError::Format),
        }
    }

    fn scan(&self, workspace: &Path, skips: &dyn Fn(&BStr) -> bool) -> Result<Contents, ManifestError> {
        let mut tracked = tracked_by(self.history.as_ref().map(|history| history.repository(workspace)))?;
        tracked.extend(self.contents.keys().cloned());
        let ignores_case = self.ignore_files.ignores_case();
        let rules = IgnoreRules::new(ignores_case).with_outer(workspace, &self.outer_ignore_files);
        let scan = Scan { workspace, rules, tracked: Tracked::new(tracked, ignores_case), skips };
        let mut contents = scan.run(|folder, prefix, inherited| {
            let rules = self.ignore_files.in_folder(folder, prefix, inherited);
            rules.filter(|_| prefix.is_empty() || !is_ignored_cache(folder))
        })?;
        let added = contents.keys().filter(|path| !self.contents.contains_key(*path)).cloned().collect();
        for path in of_submodules(self.history.as_ref(), workspace, &added, &contents)? {
            contents.remove(&path);
        }
        Ok(contents)
    }

    fn differing<'a>(&'a self, contents: &'a Contents) -> impl Iterator<Item = &'a BString> {
        let differs = |path: &&BString| {
            let content = contents.get(*path);
            content != self.contents.get(*path) || content == Some(&Content::Unreadable)
        };
        self.contents.keys().chain(contents.keys()).filter(differs).collect::<BTreeSet<_>>().into_iter()
    }
}

impl fmt::Debug for Manifest {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let mut summary = formatter.debug_struct("Manifest");
        summary.field("files", &self.file_count()).field("history", &self.history).finish_non_exhaustive()
    }
}

fn tracked_by(repository: Option<Repository>) -> Result<Vec<BString>, GitError> {
    Ok(repository.map(|repository| repository.tracked(".")).transpose()?.unwrap_or_default())
}
