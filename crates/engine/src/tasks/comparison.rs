//! What COMPLETE holds against the agent: the changes outside the scope, less caches and what others changed.

use std::collections::BTreeSet;
use std::error::Error;
use std::path::Path;

use warrant_policy::is_cache;
use warrant_workspace::git::{GitError, Repository};

use super::{Governance, Task};
use crate::{Drift, Manifest, MovedRef};

/// Caches that are files, by how their names end.
const CACHE_FILES: [&str; 6] = [".pyc", ".coverage", ".eslintcache", ".stylelintcache", ".tsbuildinfo", ".DS_Store"];

pub(super) struct Comparison {
    pub strays: Drift,
    /// Changed while no call of the agent's ran.
    pub by_others: Drift,
}

impl Governance {
    pub(super) fn compare(&self, folder: &str, task: &Task, baseline: &Manifest) -> Result<Comparison, Box<dyn Error>> {
        let scope = task.authority.scope().map_err(|rejection| rejection.message)?;
        let mut strays = baseline.drift(folder, |path| scope.allows(path))?;
        drop_caches(&mut strays.paths, Path::new(folder), baseline)?;
        let mut by_others = Drift::default();
        if strays.is_empty() {
            return Ok(Comparison { strays, by_others });
        }

        let authors = self.authors(folder, task);
        let moves: Vec<_> = strays.refs.iter().filter(|moved| authors.is_by_others(&moved.name)).cloned().collect();
        (by_others.refs, strays.refs) = strays.refs.into_iter().partition(|it| moves.iter().any(|by| follows(it, by)));
        if !by_others.refs.is_empty() && !strays.paths.is_empty() {
            // The agent may have merged what they committed.
            let left = baseline.with_refs_moved(&by_others.refs).drift(folder, |path| scope.allows(path))?.paths;
            let left = BTreeSet::from_iter(left);
            strays.paths.retain(|path| left.contains(path));
        }

        let is_by_others = |path: &String| authors.is_by_others(Path::new(folder).join(path));
        if strays.paths.iter().any(is_by_others) {
            // A commit can hold content that was never in the file.
            let miscommitted = baseline.miscommitted(&baseline.retake(folder)?, folder)?;
            (by_others.paths, strays.paths) =
                strays.paths.into_iter().partition(|path| is_by_others(path) && !miscommitted.contains(path));
        }
        Ok(Comparison { strays, by_others })
    }
}

/// Whether a move is that of `local`, or the push of it. Snapshots do not follow remote-tracking branches.
fn follows(moved: &MovedRef, local: &MovedRef) -> bool {
    let branch = local.name.trim_start_matches("refs/heads");
    moved == local || moved.name.starts_with("refs/remotes/") && moved.name.ends_with(branch) && moved.to == local.to
}

/// A cache does not count, unless it is staged or committed.
fn drop_caches(paths: &mut Vec<String>, folder: &Path, baseline: &Manifest) -> Result<(), GitError> {
    let is_cached = |path: &String| {
        let is_named = path.split('/').rev().skip(1).any(is_cache) || CACHE_FILES.iter().any(|end| path.ends_with(end));
        is_named && folder.join(path).symlink_metadata().is_ok()
    };
    if !paths.iter().any(is_cached) {
        return Ok(());
    }
    let kept: BTreeSet<String> = match Repository::around(folder) {
        Some(repository) => {
            let committed = repository.head()?.map(|head| repository.tree(&head)).transpose()?.unwrap_or_default();
            repository.tracked(".")?.iter().chain(committed.keys()).map(ToString::to_string).collect()
        }
        None => BTreeSet::new(),
    };
    // A folder with a cache's name may hold the user's own files.
    let is_the_users = |path: &String| baseline.has(path) && !CACHE_FILES.iter().any(|end| path.ends_with(end));
    paths.retain(|path| !is_cached(path) || kept.contains(path) || is_the_users(path));
    Ok(())
}
