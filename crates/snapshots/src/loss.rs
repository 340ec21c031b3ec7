//! Tells the edits that destroyed unsaved work from those whose old content is still somewhere.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::io::Read;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use warrant_workspace::git::Repository;
use warrant_workspace::{HEAD, STASH_PREFIX, read_regular};

use crate::change::{Batch, Edit};
use crate::node::{Id, Node};
use crate::repositories::Repositories;

/// Sets `is_loss`. With `counts_replacing` false, only deleting a file can lose it.
pub(crate) fn mark(batch: &mut Batch, repositories: &Repositories, counts_replacing: bool, max_bytes: u64) {
    let working = || batch.edits.iter().filter(|edit| edit.git_part().is_none());
    let moved: HashSet<_> = working().filter_map(|edit| edit.after.id()).collect();
    let uncopied = |node: &Node| if let Node::Uncopied { size, .. } = node { Some(*size) } else { None };
    let moved_sizes: HashSet<_> = working().filter_map(|edit| uncopied(&edit.after)).collect();
    // A stash that goes while files change was popped.
    let pops = working().any(|edit| edit.after != Node::Missing);
    batch.refs.iter_mut().filter(|it| pops && it.name.starts_with(STASH_PREFIX)).for_each(|it| it.is_loss = false);

    for edit in &mut batch.edits {
        let is_gone = edit.after.id().is_none() && uncopied(&edit.after).is_none();
        edit.is_loss = edit.git_part().is_none()
            && match edit.before {
                Node::File { id, size, .. } if size > 0 && !moved.contains(&id) => {
                    is_gone || counts_replacing && !is_appended(edit.path(), id, size, max_bytes)
                }
                Node::Uncopied { size, .. } => is_gone && !moved_sizes.contains(&size),
                Node::TooLarge => true,
                _ => false,
            };
    }
    for (root, refs) in repositories.iter().rev() {
        let own = || batch.refs.iter().filter(|edit| edit.repository == *root);
        let mut commits: BTreeSet<String> = refs.get(HEAD).cloned().into_iter().collect();
        commits.extend(own().filter(|edit| edit.name == HEAD).filter_map(|edit| edit.before.clone()));
        for (name, after) in own().filter_map(|edit| Some((&edit.name, edit.after.as_ref()?))) {
            match name.strip_prefix(STASH_PREFIX) {
                // Its third parent holds the untracked files.
                Some(stash) => commits.extend([stash.to_owned(), format!("{stash}^3")]),
                None => commits.extend(name.starts_with("refs/").then(|| after.clone())),
            }
        }
        commits.remove("");
        clear_committed(&mut batch.edits, Path::new(root), &commits, max_bytes);
    }
}

fn is_appended(path: &Path, old: Id, old_size: u64, max_bytes: u64) -> bool {
    let now = read_regular(path, max_bytes as usize).unwrap_or_default();
    now.get(..old_size as usize).is_some_and(|start| Id::of(start) == old)
}

/// Clears `is_loss` where one of the commits has the old content at the same path.
fn clear_committed(edits: &mut [Edit], root: &Path, commits: &BTreeSet<String>, max_bytes: u64) {
    let names_of = |edit: &Edit| {
        let path =
            edit.path().strip_prefix(root).ok().and_then(Path::to_str).filter(|it| edit.is_loss && !it.contains('\n'));
        let path = path.map(|path| path.replace(std::path::MAIN_SEPARATOR, "/"));
        path.iter().flat_map(|path| commits.iter().map(move |commit| format!("{commit}:{path}"))).collect::<Vec<_>>()
    };
    let names: Vec<_> = edits.iter().map(names_of).collect();
    let all: Vec<_> = names.iter().flatten().map(String::as_str).collect();
    if all.is_empty() {
        return;
    }
    // A file may have been checked out with CRLF. One that was too large to copy is known only by its size.
    let forms = |blob: &mut dyn Read| {
        let mut bytes = Vec::new();
        let size = blob.take(max_bytes).read_to_end(&mut bytes)? as u64 + std::io::copy(blob, &mut std::io::sink())?;
        Ok(([Id::of(&bytes), Id::of(&bytes.replace("\n", "\r\n"))], size))
    };
    let committed = Repository::at(root, root).digests(&all, forms).unwrap_or_default();
    for (edit, names) in edits.iter_mut().zip(&names) {
        edit.is_loss &=
            !names.iter().filter_map(|name| committed.get(name.as_str())).any(|(ids, bytes)| match edit.before {
                Node::File { id, .. } => ids.contains(&id),
                Node::Uncopied { size, .. } => size == *bytes,
                _ => false,
            });
    }
}

/// The paths, less those that git tracks and finds unchanged.
pub(crate) fn uncommitted(paths: Vec<PathBuf>) -> Vec<PathBuf> {
    let mut clean = BTreeMap::<PathBuf, HashSet<PathBuf>>::new();
    let mut is_clean = |path: &Path| {
        let Some(root) = Repository::around(path).map(|repository| repository.root().to_owned()) else { return false };
        clean.entry(root).or_insert_with_key(|root| clean_files(root).unwrap_or_default()).contains(path)
    };
    paths.into_iter().filter(|path| !is_clean(path)).collect()
}

fn clean_files(root: &Path) -> Option<HashSet<PathBuf>> {
    let repository = Repository::at(root, root);
    let changed: HashSet<_> = repository.status()?.changed.into_iter().collect();
    let tracked = repository.tracked(".").ok()?.into_iter().map(|path| path.to_string());
    Some(tracked.filter(|path| !changed.contains(path)).map(|path| root.join(path)).collect())
}
