//! The protected refs, and what the commits say about a file that differs.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use bstr::{BStr, BString, ByteSlice};
use serde::{Deserialize, Serialize};
use warrant_workspace::git::{GitError, Repository, Tree};

use super::held::held;
use super::scan::Contents;

/// A protected ref that is not where it was. `None` stands for a ref that does not exist.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MovedRef {
    /// In full, such as `refs/heads/main` or `refs/remotes/origin/main`.
    pub name: String,
    pub from: Option<String>,
    pub to: Option<String>,
}

/// Where a repository stood.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct GitState {
    /// How many folders above the workspace its root is. A repository made later, lower down, does not replace it.
    height: usize,
    head: Option<String>,
    protected_branches: Vec<String>,
    /// The commit of each protected branch, local or remote-tracking.
    refs: BTreeMap<String, String>,
}

impl GitState {
    pub fn read(repository: &Repository, workspace: &Path, protected_branches: &[String]) -> Result<Self, GitError> {
        let mut refs = repository.branches()?;
        refs.retain(|name, _| branch_of(name).is_some_and(|branch| protected_branches.iter().any(|p| p == branch)));
        Ok(Self {
            height: workspace.ancestors().take_while(|folder| *folder != repository.root()).count(),
            head: repository.head()?,
            protected_branches: protected_branches.to_vec(),
            refs,
        })
    }

    pub fn repository(&self, workspace: &Path) -> Repository {
        Repository::at(workspace.ancestors().nth(self.height).unwrap_or(workspace), workspace)
    }

    pub fn reread(&self, workspace: &Path) -> Result<Self, GitError> {
        Self::read(&self.repository(workspace), workspace, &self.protected_branches)
    }

    pub fn after(mut self, moves: &[MovedRef]) -> Self {
        self.refs.retain(|name, _| moves.iter().all(|moved| moved.name != *name));
        self.refs.extend(moves.iter().filter_map(|moved| Some((moved.name.clone(), moved.to.clone()?))));
        self
    }

    pub fn head(&self) -> Option<&str> {
        self.head.as_deref()
    }

    /// Where the protected branches stood, and where those stand `now` that have not `moved`.
    pub fn protected_commits<'a>(&'a self, now: &'a Self, moved: &[MovedRef]) -> BTreeSet<&'a str> {
        let unmoved = now.refs.iter().filter(|(name, _)| moved.iter().all(|moved| moved.name != **name));
        self.refs.iter().chain(unmoved).map(|(_, commit)| commit.as_str()).collect()
    }

    /// The files of the commit that HEAD was at.
    pub fn tree(&self, repository: &Repository) -> Result<Tree, GitError> {
        self.head.as_ref().map_or(Ok(Tree::new()), |commit| repository.tree(commit))
    }

    /// Returns the refs that moved, and corrects `differing`, the paths whose content is not what it was:
    ///
    /// - A path that equals a protected branch's version is taken out.
    /// - A path that was changed in a commit, and then put back in the workspace only, is added.
    pub fn review(
        &self,
        workspace: &Path,
        contents: &Contents,
        allows: &dyn Fn(&BStr) -> bool,
        differing: &mut BTreeSet<BString>,
    ) -> Result<Vec<MovedRef>, GitError> {
        let repository = self.repository(workspace);
        let now = self.reread(workspace)?;
        let moved = self.moved(&repository, &now)?;
        if differing.is_empty() && now.head == self.head {
            return Ok(moved);
        }

        let (first, last) = (self.tree(&repository)?, now.tree(&repository)?);
        let commits = self.protected_commits(&now, &moved);
        let protected: Vec<Tree> =
            commits.into_iter().map(|commit| repository.tree(commit)).collect::<Result<_, _>>()?;

        let committed: BTreeSet<&BString> = (first.keys().chain(last.keys()))
            .filter(|path| first.get(*path) != last.get(*path) && !allows(path.as_bstr()))
            .filter(|path| protected.iter().all(|tree| tree.get(*path) != last.get(*path)))
            .collect();

        let candidates = differing.clone();
        let wanted = candidates.iter().flat_map(|path| protected.iter().map(move |tree| (path, tree.get(path))));
        let held = held(&repository, contents, wanted.chain(committed.iter().map(|path| (*path, last.get(*path)))))?;
        // No branch has a file that was never committed, and that does not excuse deleting it.
        let is_as_in = |tree: &Tree, path: &BString| {
            held.contains(&(path, tree.get(path))) && (tree.contains_key(path) || first.contains_key(path))
        };

        // A commit of what was already in the workspace changes nothing.
        let hidden: Vec<BString> = (committed.into_iter())
            .filter(|path| differing.contains(*path) || !is_as_in(&last, path))
            .cloned()
            .collect();
        differing.retain(|path| !protected.iter().any(|tree| is_as_in(tree, path)));
        differing.extend(hidden);
        Ok(moved)
    }

    pub fn moved(&self, repository: &Repository, now: &Self) -> Result<Vec<MovedRef>, GitError> {
        let mut moved = Vec::new();
        for name in self.refs.keys().chain(now.refs.keys()).collect::<BTreeSet<_>>() {
            let (from, to) = (self.refs.get(name), now.refs.get(name));
            if from != to && !was_fetched(repository, name, from, to)? {
                moved.push(MovedRef { name: name.clone(), from: from.cloned(), to: to.cloned() });
            }
        }
        Ok(moved)
    }
}

/// A remote-tracking branch follows other people's pushes. Only its log tells those from a push made here.
fn was_fetched(
    repository: &Repository,
    name: &str,
    from: Option<&String>,
    to: Option<&String>,
) -> Result<bool, GitError> {
    if to.is_none() || !name.starts_with("refs/remotes/") {
        return Ok(false);
    }
    let log = repository.reflog(name)?;
    let mut since = log.iter().take_while(|(commit, _)| Some(commit) != from);
    Ok(log.first().map(|(commit, _)| commit) == to && since.all(|(_, why)| is_fetch(why)))
}

/// The log has the command's words. `fetch . HEAD:refs/remotes/origin/main` puts another branch's commits there.
fn is_fetch(why: &str) -> bool {
    let refspecs = why.split(' ').filter_map(|word| word.trim_end_matches(':').split_once(':'));
    let mut to_remotes = refspecs.filter(|(_, destination)| destination.contains("remotes/"));
    matches!(why.split([' ', ':']).next(), Some("fetch" | "pull"))
        && to_remotes.all(|(from, to)| from.trim_start_matches('+').rsplit('/').next() == to.rsplit('/').next())
}

fn branch_of(name: &str) -> Option<&str> {
    let remote = || Some(name.strip_prefix("refs/remotes/")?.split_once('/')?.1);
    name.strip_prefix("refs/heads/").or_else(remote)
}
