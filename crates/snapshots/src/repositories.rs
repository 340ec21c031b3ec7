//! Notes each repository's branches, tags, stashes and index, and finds what a scan's edits did to them.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::Path;

use warrant_workspace::git::Repository;
use warrant_workspace::{HEAD, Refs, STASH_PREFIX};

use crate::change::{Edit, RefEdit};
use crate::git_folder::{GIT, Part};
use crate::node::{Id, Node};
use crate::tree::Tree;

/// Listed among the refs. Its value changes with what is staged, and with the commit that this is measured from.
pub(crate) const INDEX: &str = "index";

/// By each repository's root. One that git cannot read has no refs.
pub(crate) type Repositories = BTreeMap<OsString, Refs>;

/// Brings `known` up to date, and drops the edits of an index in which nothing but file times changed.
pub(crate) fn update(known: &mut Repositories, tree: &Tree, workspace: &Path, edits: &mut Vec<Edit>) -> Vec<RefEdit> {
    let mut touched = BTreeMap::<&Path, bool>::new();
    for (folder, part) in edits.iter().filter_map(Edit::git_part) {
        *touched.entry(folder).or_default() |= part == Part::Index;
    }
    let nested = tree.listings.iter().filter(|(_, listing)| listing.contains_key(std::ffi::OsStr::new(GIT)));
    let mut roots: BTreeSet<OsString> = nested.map(|(folder, _)| folder).chain(known.keys()).cloned().collect();
    roots.extend(Repository::around(workspace).map(|repository| repository.root().into()));

    let mut found = Vec::new();
    for root in roots {
        let (repository, folder) = (Repository::at(Path::new(&root), Path::new(&root)), Path::new(&root).join(GIT));
        // A worktree's refs are in another repository's folder.
        let is_linked = matches!(tree.node(&folder), Some(Node::File { .. }) | None);
        let is_touched = touched.contains_key(folder.as_path()) || is_linked && !touched.is_empty();
        if known.contains_key(&root) && !is_touched {
            continue;
        }
        let staged = known.get(&root).filter(|_| touched.get(folder.as_path()) != Some(&true));
        let staged = staged.and_then(|refs| Some(refs.get(INDEX)?.split_once(' ')?.1));
        // Git would follow a link that has taken the place of the root.
        let now = if tree.node(&folder) == Some(&Node::Missing) { Refs::new() } else { read(&repository, staged) };
        found.extend(known.get(&root).into_iter().flat_map(|before| differences(&repository, before, &now)));
        if now.is_empty() && tree.node(&folder).is_none_or(|node| *node == Node::Missing) {
            known.remove(&root);
        } else {
            known.insert(root, now);
        }
    }

    let is_restaged =
        |folder: &Path| found.iter().any(|it| it.name == INDEX && Some(it.repository.as_ref()) == folder.parent());
    edits.retain(|edit| match edit.git_part() {
        Some((folder, Part::Index)) => is_restaged(folder) || edit.before.id().zip(edit.after.id()).is_none(),
        _ => true,
    });
    found
}

/// `staged` is the hash of what is staged, if that is known not to have changed.
fn read(repository: &Repository, staged: Option<&str>) -> Refs {
    let hash = || repository.staged().map(|listing| Id::of(&listing).hex()).unwrap_or_default();
    let (mut refs, staged) =
        rayon::join(|| repository.refs().unwrap_or_default(), || staged.map_or_else(hash, str::to_owned));
    if let Some(head) = refs.get(HEAD) {
        refs.insert(INDEX.to_owned(), format!("{head} {staged}"));
    }
    refs
}

fn differences(repository: &Repository, before: &Refs, now: &Refs) -> Vec<RefEdit> {
    let names: BTreeSet<_> =
        before.keys().chain(now.keys()).filter(|name| before.get(*name) != now.get(*name)).collect();
    let edit = |name: &String| {
        let (before, after) = (before.get(name), now.get(name));
        let leaves =
            |commit, others: &[&str]| now.is_empty() || repository.commits_only_in(commit, others).ok() != Some(0);
        let (is_setback, is_loss) = match before {
            Some(_) if name.starts_with(STASH_PREFIX) => (after.is_none(), after.is_none()),
            Some(old) if name.starts_with("refs/") && after.is_none_or(|new| leaves(old, &[new])) => {
                (true, leaves(old, &["--branches", "--tags", "--remotes"]))
            }
            _ => (false, false),
        };
        let (repository, name) = (repository.root().into(), name.clone());
        RefEdit { repository, name, before: before.cloned(), after: after.cloned(), is_setback, is_loss }
    };
    names.into_iter().map(edit).collect()
}
