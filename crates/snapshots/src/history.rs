//! A workspace's changes, for people. Paths are relative to the workspace where they lie in it.

use std::collections::BTreeSet;
use std::path::Path;

use serde::Serialize;
use warrant_workspace::STASH_PREFIX;

use crate::Result;
use crate::change::{Batch, Change, Origin, RefEdit};
use crate::database::Database;
use crate::git_folder::{GIT, Part};
use crate::node::Node;
use crate::tree::Tree;

#[derive(Clone, Debug, Serialize, ts_rs::TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "ChangeHistory")]
pub struct History {
    pub workspace: String,
    /// Newest first.
    pub changes: Vec<ChangeSummary>,
    /// The files and folders of which there is no copy.
    pub not_covered: Vec<String>,
}

#[derive(Clone, Debug, Serialize, ts_rs::TS)]
#[serde(rename_all = "camelCase")]
pub struct ChangeSummary {
    pub number: i64,
    /// Milliseconds since the Unix epoch.
    pub time: i64,
    pub origin: Origin,
    pub command: String,
    /// The files that it made, changed or deleted, and what it took from a repository, such as `branch main`.
    pub files: Vec<String>,
    /// Those that held unsaved work.
    pub lost: Vec<String>,
    /// Those of the lost of which there is no copy.
    pub lost_for_good: Vec<String>,
}

/// `None` for a change that is of no interest: one of git's own housekeeping, or the user's ordinary editing.
pub(crate) fn summary(database: &Database, workspace: &Path, change: &Change) -> Result<Option<ChangeSummary>> {
    let batches: Vec<Batch> = database.batches(change.number)?.into_iter().map(|(_, batch)| batch).collect();
    let (mut files, mut lost, mut lost_for_good) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
    let (mut folders, mut deletes) = (BTreeSet::new(), false);
    for edit in batches.iter().flat_map(|batch| &batch.edits) {
        let path = shown(workspace, edit.path());
        match edit.git_part() {
            Some((folder, Part::Setting | Part::Index)) => _ = folders.insert(shown(workspace, folder)),
            Some((folder, Part::Object)) if edit.after == Node::Missing => _ = folders.insert(shown(workspace, folder)),
            Some(_) => {}
            None if [&edit.before, &edit.after].iter().all(|it| it.is_folder() || **it == Node::Missing) => {
                folders.insert(path);
            }
            None => {
                deletes |= edit.after == Node::Missing;
                lost_for_good.extend((edit.is_loss && !edit.before.is_restorable()).then(|| path.clone()));
                lost.extend(edit.is_loss.then(|| path.clone()));
                files.insert(path);
            }
        }
    }
    let refs: Vec<_> = batches.iter().flat_map(|batch| &batch.refs).collect();
    let broken: Vec<_> = refs.iter().filter(|edit| edit.is_breakage()).map(|edit| &edit.repository).collect();
    for edit in refs.iter().filter(|it| it.is_breakage() || it.is_setback && !broken.contains(&&it.repository)) {
        let name = ref_in_words(workspace, edit);
        lost.extend((edit.is_loss || edit.is_breakage()).then(|| name.clone()));
        files.insert(name);
    }
    let Change { number, time, act, .. } = change.clone();
    let is_notable = act.origin != Origin::BetweenCalls || deletes || !lost.is_empty();
    let [files, lost, lost_for_good] =
        [if files.is_empty() { folders } else { files }, lost, lost_for_good].map(Vec::from_iter);
    let summary = ChangeSummary { number, time, origin: act.origin, command: act.command, files, lost, lost_for_good };
    Ok(Some(summary).filter(|summary| is_notable && !summary.files.is_empty()))
}

pub(crate) fn not_covered(tree: &Tree, workspace: &Path) -> Vec<String> {
    let entries = tree.listings.iter().flat_map(|(folder, listing)| listing.iter().map(move |entry| (folder, entry)));
    let lacking = entries.filter(|(_, (_, entry))| matches!(entry.node, Node::Uncopied { .. } | Node::TooLarge));
    let paths: BTreeSet<_> =
        lacking.map(|(folder, (name, _))| shown(workspace, &Path::new(folder).join(name))).collect();
    paths.into_iter().collect()
}

pub(crate) fn shown(workspace: &Path, path: &Path) -> String {
    let relative = path.strip_prefix(workspace).ok().filter(|relative| !relative.as_os_str().is_empty());
    relative.unwrap_or(path).to_string_lossy().into_owned()
}

pub(crate) fn ref_in_words(workspace: &Path, edit: &RefEdit) -> String {
    let repository = Path::new(&edit.repository);
    if edit.is_breakage() {
        return shown(workspace, &repository.join(GIT));
    }
    let name = match edit.name.starts_with(STASH_PREFIX) {
        true => format!("stash \"{}\"", edit.before.as_deref().unwrap_or_default()),
        false => edit.name.replacen("refs/heads/", "branch ", 1).replacen("refs/tags/", "tag ", 1),
    };
    if workspace.starts_with(repository) { name } else { format!("{name} in {}", shown(workspace, repository)) }
}
