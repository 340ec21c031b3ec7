//! A task governs its folder and all below. This finds that folder from any of them.

use std::path::Path;

use warrant_store::Store;
use warrant_workspace::git::Repository;

use super::notes::{Note, WorkspaceTasks};
use super::task::TaskOrigin;

/// The nearest folder at or above `workspace` with a task that a person started, or else with one of a profile's for
/// whose id `is_given` holds.
pub(super) fn governing(
    store: &Store,
    workspace: &str,
    notes_of: impl Fn(&str) -> Vec<Note>,
    is_given: impl Fn(&str) -> bool,
) -> Option<String> {
    let stored = store.read_tasks(workspace, |tasks| tasks.open_prefixes()).unwrap_or_default();
    // A profile gives its task to every workspace, so one in `~` must not stand for those of the projects below.
    let is_in_project = |folder: &str| Path::new(folder).starts_with(project_root(workspace));
    let mut of_profile = None;
    for folder in Path::new(workspace).ancestors().filter_map(Path::to_str) {
        let notes = notes_of(folder);
        if notes.is_empty() && !stored.iter().any(|it| it == folder) {
            continue;
        }
        let all = |WorkspaceTasks { open, lost }| {
            open.iter().map(|(_, task)| Note::of(folder, task)).chain(lost).collect::<Vec<_>>()
        };
        let tasks = WorkspaceTasks::read(store, folder, &notes).map_or(notes, all);
        if tasks.iter().any(|task| task.origin == TaskOrigin::Cli) {
            return Some(folder.to_owned());
        }
        if of_profile.is_none() && tasks.iter().any(|task| is_given(&task.task_id)) && is_in_project(folder) {
            of_profile = Some(folder.to_owned());
        }
    }
    of_profile
}

/// The root of the repository around a folder. Without one, or in one that keeps the home's dotfiles, the folder itself.
pub(super) fn project_root(folder: &str) -> String {
    let home = std::env::home_dir().and_then(|home| home.canonicalize().ok());
    let root = Repository::around(Path::new(folder)).map(|repository| repository.root().to_owned());
    let root = root.filter(|root| !home.is_some_and(|home| home.starts_with(root)));
    root.map_or_else(|| folder.to_owned(), |root| root.to_string_lossy().into_owned())
}
