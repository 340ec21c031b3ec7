//! A repository's branches by their short names, and which of them is the default.

use std::collections::BTreeSet;
use std::sync::Arc;

use bstr::ByteSlice;

use crate::git::{GitError, Repository};
use crate::memo::Memo;

/// Without a remote that names a default branch, the first of these that exists is taken for it.
const USUAL_DEFAULTS: [&str; 3] = ["main", "master", "trunk"];

/// Names are short, as in `main`: with no `refs/heads/` and no remote.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Branches {
    /// The branch that is checked out, even before its first commit. `None` on a detached `HEAD`.
    pub current: Option<String>,
    /// The one that a remote's `HEAD` names, with `origin` first. Failing that, `init.defaultBranch` or a usual name,
    /// if there is such a branch.
    pub default: Option<String>,
    /// Those that are here or on a remote, and the current one.
    pub names: BTreeSet<String>,
    /// The names of the remotes.
    pub remotes: Vec<String>,
}

/// What the `HEAD`s name, by short names.
#[derive(Clone, Debug, Default)]
pub struct Heads {
    pub current: Option<String>,
    /// The default branch of each remote that has one, with `origin` first.
    pub defaults: Vec<String>,
}

impl Repository {
    pub fn branch_names(&self) -> Result<Branches, GitError> {
        let (Heads { current, defaults }, remotes) = (Heads::clone(&*self.heads()?), self.remotes()?);
        let mut names = BTreeSet::from_iter(current.clone());
        names.extend(self.branches()?.keys().filter_map(|name| short_name(name, &remotes)).map(str::to_owned));
        names.remove("HEAD");

        let configured = self.line("config", &["--default=", "--get", "init.defaultBranch"])?;
        let usual = || configured.into_iter().chain(USUAL_DEFAULTS.map(String::from)).find(|it| names.contains(it));
        Ok(Branches { current, default: defaults.into_iter().next().or_else(usual), names, remotes })
    }

    /// Git is asked again only when a file has changed that may hold one of them.
    pub fn heads(&self) -> Result<Arc<Heads>, GitError> {
        static KEPT: Memo<Heads> = Memo::new();
        KEPT.get(self.root(), |sources| {
            let (own, common) = (self.own_folder(), self.common_folder());
            sources.watch(["HEAD", "reftable/tables.list"].map(|name| own.join(name)));
            sources.watch(["config", "reftable/tables.list"].map(|name| common.join(name)));
            let remotes = self.remotes()?;
            sources.watch(remotes.iter().map(|remote| common.join("refs/remotes").join(remote)));

            let listing = self.output("for-each-ref", &["--format=%(symref)", "refs/remotes/**/HEAD"])?;
            let listing = listing.to_str_lossy();
            let mut targets: Vec<_> = listing.lines().collect();
            targets.sort_by_key(|target| !target.starts_with("refs/remotes/origin/"));
            let defaults = targets.iter().filter_map(|name| short_name(name, &remotes)).map(str::to_owned).collect();
            Ok(Heads { current: self.line("branch", &["--show-current"])?, defaults })
        })
    }

    fn remotes(&self) -> Result<Vec<String>, GitError> {
        Ok(self.output("remote", &[])?.to_str_lossy().lines().map(str::to_owned).collect())
    }

    fn line(&self, name: &'static str, arguments: &[&str]) -> Result<Option<String>, GitError> {
        Ok(Some(self.output(name, arguments)?.trim().to_str_lossy().into_owned()).filter(|text| !text.is_empty()))
    }
}

/// A remote's name may hold a slash, as a branch's may.
fn short_name<'a>(full: &'a str, remotes: &[String]) -> Option<&'a str> {
    let Some(rest) = full.strip_prefix("refs/remotes/") else { return full.strip_prefix("refs/heads/") };
    let named = remotes.iter().find_map(|remote| rest.strip_prefix(remote.as_str())?.strip_prefix('/'));
    named.or_else(|| Some(rest.split_once('/')?.1))
}
