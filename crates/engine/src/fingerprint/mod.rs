//! What a workspace held when a task began, and what has changed since.
//!
//! A fingerprint keeps the ignore rules that it was taken with and compares by those, so a rule written later hides
//! nothing. A file that git tracks, or tracked then, counts whatever the rules say. Taking and comparing read every
//! file and block until they are done.

mod content;
mod history;
mod scan;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::{fmt, io};

use bstr::{BStr, BString, ByteSlice};
use serde::{Deserialize, Serialize};

use self::content::Content;
use self::history::History;
pub use self::history::MovedRef;
use self::scan::{Contents, Scan};
use crate::git::{GitError, Repository};
use crate::ignores::{self, OuterFile, Rules};

/// The first byte of a stored fingerprint.
const FORMAT: u8 = 1;

#[derive(Debug, thiserror::Error)]
pub enum FingerprintError {
    #[error("the workspace cannot be read: {0}")]
    Workspace(#[from] io::Error),
    #[error(transparent)]
    Git(#[from] GitError),
    #[error("the stored fingerprint is damaged, or was written by another version of dsh-warrant")]
    Format,
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprint {
    contents: Contents,
    outer_ignore_files: Vec<OuterFile>,
    /// The text of each `.gitignore`, by its folder.
    ignore_files: BTreeMap<BString, String>,
    /// `None` without git.
    history: Option<History>,
}

/// What differs from a fingerprint and should not.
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

impl Fingerprint {
    /// Fails if the workspace cannot be listed, or is in a repository that git cannot read.
    pub fn take(workspace: impl AsRef<Path>, protected_branches: &[String]) -> Result<Self, FingerprintError> {
        let workspace = &workspace.as_ref().canonicalize()?;
        let repository = Repository::around(workspace);
        let history = repository.as_ref().map(|git| History::read(git, workspace, protected_branches)).transpose()?;
        let outer_ignore_files = ignores::outer_files(workspace, repository.as_ref());

        let mut ignore_files = BTreeMap::new();
        let rules = Rules::outside(workspace, &outer_ignore_files);
        let scan = Scan { workspace, rules, tracked: tracked_by(repository)?, skips: &|_| false };
        let contents = scan.run(|folder, prefix| {
            ignores::file_in(folder).inspect(|text| drop(ignore_files.insert(prefix.to_owned(), text.clone())))
        })?;
        Ok(Self { contents, outer_ignore_files, ignore_files, history })
    }

    /// Compares the workspace as it is now. `allows` is given paths relative to it, with `/` between names, and with
    /// U+FFFD for bytes that are not UTF-8.
    ///
    /// A file that equals a protected branch's version does not count. One that cannot be read always does.
    pub fn drift(&self, workspace: impl AsRef<Path>, allows: impl Fn(&str) -> bool) -> Result<Drift, FingerprintError> {
        let workspace = &workspace.as_ref().canonicalize()?;
        let allows = |path: &BStr| allows(&path.to_str_lossy());

        let mut tracked = tracked_by(self.history.as_ref().map(|history| history.repository(workspace)))?;
        tracked.extend(self.contents.keys().cloned());
        let rules = Rules::outside(workspace, &self.outer_ignore_files);
        let scan = Scan { workspace, rules, tracked, skips: &allows };
        let contents = scan.run(|_, prefix| self.ignore_files.get(prefix).cloned())?;

        let differs = |path: &&BString| {
            let content = contents.get(*path);
            (content != self.contents.get(*path) || content == Some(&Content::Unreadable)) && !allows(path.as_bstr())
        };
        let mut differing = self.contents.keys().chain(contents.keys()).filter(differs).cloned().collect();
        let refs = match &self.history {
            Some(history) => history.review(workspace, &contents, &allows, &mut differing)?,
            None => Vec::new(),
        };
        Ok(Drift { paths: differing.iter().map(ToString::to_string).collect(), refs })
    }

    pub fn file_count(&self) -> usize {
        self.contents.len()
    }

    /// 34 bytes a file, and its path.
    pub fn to_bytes(&self) -> Result<Vec<u8>, FingerprintError> {
        postcard::to_extend(self, vec![FORMAT]).map_err(|_| FingerprintError::Format)
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, FingerprintError> {
        match bytes.split_first() {
            Some((&FORMAT, rest)) => postcard::from_bytes(rest).map_err(|_| FingerprintError::Format),
            _ => Err(FingerprintError::Format),
        }
    }
}

impl fmt::Debug for Fingerprint {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let mut summary = formatter.debug_struct("Fingerprint");
        summary.field("files", &self.file_count()).field("history", &self.history).finish_non_exhaustive()
    }
}

fn tracked_by(repository: Option<Repository>) -> Result<BTreeSet<BString>, GitError> {
    Ok(repository.map(|repository| repository.tracked(".")).transpose()?.into_iter().flatten().collect())
}
