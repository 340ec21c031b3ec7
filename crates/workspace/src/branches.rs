//! A repository's branches by their short names, and which of them is the default.

use std::collections::BTreeSet;

use bstr::ByteSlice;

use crate::git::{GitError, Repository};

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

impl Repository {
    pub fn branch_names(&self) -> Result<Branches, GitError> {
        let line = |bytes: Vec<u8>| Some(bytes.trim().to_str_lossy().into_owned()).filter(|text| !text.is_empty());
        let current = line(self.output("branch", &["--show-current"])?);
        let configured = line(self.output("config", &["--default=", "--get", "init.defaultBranch"])?);
        let remotes: Vec<String> = self.output("remote", &[])?.to_str_lossy().lines().map(str::to_owned).collect();
        let listing = self.output("for-each-ref", &["--format=%(refname) %(symref)", "refs/heads", "refs/remotes"])?;

        let (mut names, mut default) = (BTreeSet::from_iter(current.clone()), None);
        for (name, target) in listing.to_str_lossy().lines().filter_map(|line| line.split_once(' ')) {
            match short_name(name, &remotes) {
                Some("HEAD") if default.is_none() || name == "refs/remotes/origin/HEAD" => {
                    default = short_name(target, &remotes).map(str::to_owned).or(default);
                }
                Some("HEAD") | None => {}
                Some(branch) => _ = names.insert(branch.to_owned()),
            }
        }
        let usual = || configured.into_iter().chain(USUAL_DEFAULTS.map(String::from)).find(|it| names.contains(it));
        Ok(Branches { current, default: default.or_else(usual), names, remotes })
    }
}

/// A remote's name may hold a slash, as a branch's may.
fn short_name<'a>(full: &'a str, remotes: &[String]) -> Option<&'a str> {
    let Some(rest) = full.strip_prefix("refs/remotes/") else { return full.strip_prefix("refs/heads/") };
    let named = remotes.iter().find_map(|remote| rest.strip_prefix(remote.as_str())?.strip_prefix('/'));
    named.or_else(|| Some(rest.split_once('/')?.1))
}
