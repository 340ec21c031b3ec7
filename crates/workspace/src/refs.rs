//! A repository's branches, tags and stashes, and how to bring one back.

use std::collections::BTreeMap;

use bstr::ByteSlice;

use crate::git::{GitError, Repository};

/// The object of each branch and tag by its full name, of [`HEAD`], and the message of each stash.
pub type Refs = BTreeMap<String, String>;

/// Its value is empty before the first commit.
pub const HEAD: &str = "HEAD";
/// A stash has no name of its own, so it is listed as this and its commit.
pub const STASH_PREFIX: &str = "stash/";

const STASH_REF: &str = "refs/stash";

impl Repository {
    /// Fails if git cannot read the repository, or an object that a ref names is missing.
    pub fn refs(&self) -> Result<Refs, GitError> {
        let format = "--format=%(refname) %(objectname) %(objecttype)";
        let listing = self.output("for-each-ref", &[format, "refs/heads", "refs/tags", STASH_REF])?;
        let mut refs = Refs::new();
        for line in listing.to_str_lossy().lines() {
            let mut words = line.split(' ').map(str::to_owned);
            refs.extend(words.next().zip(words.next()));
        }
        if refs.remove(STASH_REF).is_some() {
            refs.extend(self.reflog(STASH_REF)?.into_iter().map(|(id, why)| (format!("{STASH_PREFIX}{id}"), why)));
        }
        refs.insert(HEAD.to_owned(), self.head()?.unwrap_or_default());
        Ok(refs)
    }

    /// What is staged. Unlike the index file, it stays the same when `git status` only notes new times.
    pub fn staged(&self) -> Result<Vec<u8>, GitError> {
        self.output("ls-files", &["--stage", "-z"])
    }

    /// How many commits lead to `commit` and to none of `others`, which may be options such as `--branches`.
    pub fn commits_only_in(&self, commit: &str, others: &[&str]) -> Result<usize, GitError> {
        let count = self.output("rev-list", &[&["--count", commit, "--not"], others, &["--"]].concat())?;
        Ok(count.trim().to_str_lossy().parse().unwrap_or(usize::MAX))
    }

    /// Fails unless the ref is at `from`, or with `None` does not exist.
    pub fn move_ref(&self, name: &str, from: Option<&str>, to: &str) -> Result<(), GitError> {
        self.output("update-ref", &["-m", "dsh-warrant undo", name, to, from.unwrap_or_default()]).map(drop)
    }

    /// Puts a commit on top of the stashes, as `git stash store` does.
    pub fn store_stash(&self, commit: &str, message: &str) -> Result<(), GitError> {
        self.output("update-ref", &["--create-reflog", "-m", message, STASH_REF, commit]).map(drop)
    }
}
