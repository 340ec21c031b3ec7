//! What an undo does to a repository. It brings back what is gone, and takes away no commit that is still there.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use warrant_workspace::git::{GitError, Repository};
use warrant_workspace::{HEAD, Refs, STASH_PREFIX};

use super::Hindrance;
use super::files::Rewind;
use crate::change::{Batch, Edit, RefEdit};
use crate::git_folder::{GIT, Part};
use crate::history::ref_in_words;
use crate::node::Node;
use crate::repositories::{INDEX, Repositories};

/// A ref to bring back, once the files are written.
#[derive(Debug)]
pub(super) struct RefStep {
    root: PathBuf,
    name: String,
    /// An object, or a stash's message.
    value: String,
    /// `None` for a step that only keeps a commit from being left behind.
    pub words: Option<String>,
}

pub(super) fn folder_of(edit: &RefEdit) -> PathBuf {
    Path::new(&edit.repository).join(GIT)
}

/// Plans the files in each `.git` folder, and returns what to do about refs. `batches` are newest first.
pub(super) fn rewind(files: &mut Rewind, batches: &[Batch], known: &Repositories, workspace: &Path) -> Vec<RefStep> {
    let mut folders: BTreeSet<PathBuf> = batches.iter().flat_map(|batch| &batch.refs).map(folder_of).collect();
    folders.extend(
        batches
            .iter()
            .flat_map(|batch| &batch.edits)
            .filter_map(Edit::git_part)
            .map(|it| it.0)
            .collect::<BTreeSet<_>>()
            .into_iter()
            .map(Path::to_owned),
    );

    let mut steps = Vec::new();
    for folder in &folders {
        let root = folder.parent().unwrap_or(folder);
        let repository =
            Undoing { folder, root, batches, refs: known.get(root.as_os_str()).cloned().unwrap_or_default() };
        let oldest = batches.iter().rev().flat_map(|batch| &batch.edits).find(|edit| edit.path() == folder);
        if oldest.is_some_and(|edit| !edit.before.is_folder() && edit.after.is_folder()) {
            repository.remove(files);
        } else {
            steps.extend(repository.repair(files, workspace));
        }
    }
    steps
}

struct Undoing<'a> {
    folder: &'a Path,
    root: &'a Path,
    batches: &'a [Batch],
    /// As they are now. There are none if git cannot read the repository.
    refs: Refs,
}

impl<'a> Undoing<'a> {
    fn edits(&self, batch: &'a Batch) -> impl Iterator<Item = (&'a Edit, Part)> {
        batch.edits.iter().filter_map(|edit| edit.git_part().filter(|it| it.0 == self.folder).map(|it| (edit, it.1)))
    }

    fn ref_edits(&self, batch: &'a Batch) -> impl Iterator<Item = &'a RefEdit> {
        batch.refs.iter().filter(|edit| edit.repository == self.root)
    }

    /// The changes made the repository, so it goes, unless someone has worked in it since.
    fn remove(&self, files: &mut Rewind) {
        for batch in self.batches {
            for (edit, part) in self.edits(batch) {
                // Any `git status` rewrites the index. Staging something also adds an object, which keeps the folder.
                if part == Part::Index { files.put_back(edit) } else { files.take_back(edit, batch) }
            }
        }
        files.keep_unless_all_goes(self.folder);
    }

    fn repair(&self, files: &mut Rewind, workspace: &Path) -> Vec<RefStep> {
        // If git cannot read it now, all of it goes back to how it was just before it broke.
        let breaks = |batch: &'a Batch| self.ref_edits(batch).any(RefEdit::is_breakage);
        let broken = self.batches.iter().position(breaks).filter(|_| self.refs.is_empty()).map_or(0, |at| at + 1);
        let (since_breaking, earlier) = self.batches.split_at(broken);
        let mut refs = self.refs.clone();
        for batch in since_breaking {
            self.edits(batch)
                .filter(|(edit, _)| edit.before != Node::Missing)
                .for_each(|(edit, _)| files.put_back(edit));
            refs.extend(self.ref_edits(batch).filter_map(|edit| Some((edit.name.clone(), edit.before.clone()?))));
        }

        let head_file = self.folder.join(HEAD);
        let head_before = files.planned(&head_file).clone();
        let mut index = refs.get(INDEX).cloned();
        for batch in earlier {
            self.rewind_index(files, batch, &mut index);
            for (edit, part) in
                self.edits(batch).filter(|(edit, _)| edit.before != *files.planned(edit.path())).collect::<Vec<_>>()
            {
                match part {
                    Part::Object if edit.before != Node::Missing => files.put_back(edit),
                    Part::Setting => files.take_back(edit, batch),
                    Part::Object | Part::Index | Part::State => {}
                }
            }
        }

        let mut steps = self.setbacks(earlier, &refs, workspace);
        if let Some(commit) =
            refs.get(HEAD).filter(|commit| !commit.is_empty() && *files.planned(&head_file) != head_before)
        {
            steps.push(RefStep {
                root: self.root.to_owned(),
                name: HEAD.to_owned(),
                value: commit.clone(),
                words: None,
            });
        }
        steps
    }

    /// `staged` is the index's value so far, or `None` once it goes back no further. A commit stays, and so does the
    /// index that goes with it.
    fn rewind_index(&self, files: &mut Rewind, batch: &'a Batch, staged: &mut Option<String>) {
        let advances = |it: &RefEdit| it.name.starts_with("refs/heads/") && it.before.is_some() && !it.is_setback;
        let Some(change) = self.ref_edits(batch).find(|edit| edit.name == INDEX).filter(|_| staged.is_some()) else {
            return;
        };
        let file = self.edits(batch).find(|(edit, part)| *part == Part::Index && edit.before.id().is_some());
        if self.ref_edits(batch).any(advances) {
            *staged = None;
        } else if change.after == *staged || files.force {
            file.iter().for_each(|(edit, _)| files.put_back(edit));
            staged.clone_from(&change.before);
        } else {
            file.iter().for_each(|(edit, _)| files.leave(edit.path(), Hindrance::ChangedSince));
            *staged = None;
        }
    }

    /// For each ref that was deleted or set back, where it stood before the run of edits that ends with the newest.
    fn setbacks(&self, batches: &'a [Batch], refs: &Refs, workspace: &Path) -> Vec<RefStep> {
        let mut runs = BTreeMap::<&str, (&RefEdit, bool)>::new();
        for edit in batches.iter().flat_map(|batch| self.ref_edits(batch)) {
            let (oldest, has_setback) = runs.entry(&edit.name).or_insert((edit, edit.is_setback));
            if edit.after == oldest.before {
                (*oldest, *has_setback) = (edit, *has_setback || edit.is_setback);
            }
        }
        let steps = runs.into_values().filter(|(_, has_setback)| *has_setback).filter_map(|(edit, _)| {
            let value = edit.before.clone().filter(|value| refs.get(&edit.name) != Some(value))?;
            let words = Some(ref_in_words(workspace, edit));
            Some(RefStep { root: self.root.to_owned(), name: edit.name.clone(), value, words })
        });
        steps.collect()
    }
}

impl RefStep {
    /// Says what came of it, if there is anything to say.
    pub fn apply(&self) -> Result<Option<String>, String> {
        let words = self.words.as_deref().unwrap_or(HEAD);
        let outcome = self.try_apply().map_err(|error| format!("{words} could not be brought back: {error}"))?;
        Ok(outcome.map(|outcome| format!("{words} {outcome}")))
    }

    fn try_apply(&self) -> Result<Option<String>, GitError> {
        let Self { root, name, value, .. } = self;
        let repository = Repository::at(root, root);
        if let Some(commit) = name.strip_prefix(STASH_PREFIX) {
            return repository.store_stash(commit, value).map(|()| Some("is back".to_owned()));
        }
        let now = repository.refs()?.remove(name);
        let only_adds = |now: &String| {
            name.starts_with("refs/heads/") && repository.commits_only_in(now, &[value]).is_ok_and(|n| n == 0)
        };
        if name != HEAD && now.as_ref().is_none_or(only_adds) {
            return repository.move_ref(name, now.as_deref(), value).map(|()| Some("is back".to_owned()));
        }
        if repository.commits_only_in(value, &["--branches", "--tags"])? == 0 {
            return Ok((name != HEAD).then(|| "has moved on, and its old commits are all on a branch".to_owned()));
        }
        let short = name.rsplit('/').next().unwrap_or(name);
        let branch = format!("undo/{short}-{}", value.get(..7).unwrap_or(value));
        repository.move_ref(&format!("refs/heads/{branch}"), None, &format!("{value}^{{commit}}"))?;
        Ok(Some(format!("has moved on, so its old commits are on the new branch {branch}")))
    }
}
