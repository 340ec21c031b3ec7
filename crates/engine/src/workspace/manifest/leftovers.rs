//! What honest work leaves in a workspace, and git would never commit: a tool's cache, and a submodule's checkout.

use std::collections::BTreeSet;
use std::path::Path;

use bstr::{BString, ByteSlice};
use warrant_policy::is_cache;
use warrant_workspace::git::{GitError, Repository, Tree};
use warrant_workspace::ignores;

use super::held::held;
use super::history::GitState;
use super::scan::Contents;

/// Whether it is a cache that ignores all of itself, as `.ruff_cache` does. That rule holds even if it is new.
pub(super) fn is_ignored_cache(folder: &Path) -> bool {
    let ignores_all = |text: String| text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).eq(["*"]);
    folder.file_name().is_some_and(|name| is_cache(&name.to_string_lossy()))
        && ignores::file_in(folder).is_some_and(ignores_all)
}

/// Those of the paths that a submodule holds exactly as in the commit which `state` pins it to.
pub(super) fn of_submodules(
    state: Option<&GitState>,
    workspace: &Path,
    paths: &BTreeSet<BString>,
    contents: &Contents,
) -> Result<Vec<BString>, GitError> {
    let Some((state, repository)) = state.map(|state| (state, state.repository(workspace))) else {
        return Ok(Vec::new());
    };
    if paths.is_empty() || !repository.root().join(".gitmodules").exists() {
        return Ok(Vec::new());
    }
    Ok(as_pinned(&state.tree(&repository)?, (workspace, b""), paths, contents))
}

/// `folder` is where the tree's paths start, and `prefix` the same from the workspace.
fn as_pinned(
    tree: &Tree,
    (folder, prefix): (&Path, &[u8]),
    paths: &BTreeSet<BString>,
    contents: &Contents,
) -> Vec<BString> {
    let mut found = Vec::new();
    for (name, pin) in tree.iter().filter(|(_, blob)| blob.is_submodule()) {
        let (root, prefix) = (folder.join(name.to_path_lossy()), [prefix, name, b"/"].concat());
        let inner: Vec<_> = paths.iter().filter_map(|path| Some((path, path.strip_prefix(&*prefix)?))).collect();
        let repository = Repository::at(&root, &root);
        // What git cannot vouch for stays a change.
        let Some(pinned) = (!inner.is_empty()).then(|| repository.tree(&pin.id).ok()).flatten() else { continue };
        let files: Contents =
            inner.iter().filter_map(|(path, inner)| Some(((*inner).into(), *contents.get(*path)?))).collect();
        let versions = files.keys().map(|path| (path, pinned.get(path)));
        let same = held(&repository, &files, versions).unwrap_or_default();
        found.extend(same.into_iter().map(|(path, _)| BString::from([&*prefix, path].concat())));
        found.extend(as_pinned(&pinned, (&root, &prefix), paths, contents));
    }
    found
}
