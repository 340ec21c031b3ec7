//! Works out what each path should become, by taking back its edits from the newest to the oldest.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::{Hindrance, PlannedFile};
use crate::change::{Batch, Edit};
use crate::git_folder::part_of;
use crate::history::shown;
use crate::node::Node;
use crate::tree::Tree;

/// For a folder that someone else deleted, and that a file needs.
const USUAL_FOLDER: Node = Node::Folder { mode: 0o755 };

#[derive(Debug)]
pub(super) struct Step {
    pub path: PathBuf,
    pub from: Node,
    pub to: Node,
}

impl Step {
    /// A folder's path ends in `/`.
    pub fn shown(&self, workspace: &Path) -> PlannedFile {
        let git = part_of(&self.path).map(|(folder, _)| folder).filter(|folder| *folder != self.path);
        let action = match (&self.from, &self.to) {
            _ if git.is_some() => "revert",
            (Node::Missing, _) => "restore",
            (_, Node::Missing) => "remove",
            _ => "revert",
        };
        let is_folder =
            git.is_some() || [&self.from, &self.to].iter().all(|it| it.is_folder() || **it == Node::Missing);
        let path = shown(workspace, git.unwrap_or(&self.path)) + if is_folder { "/" } else { "" };
        PlannedFile { path, action, texts: None }
    }
}

pub(super) struct Rewind<'a> {
    tree: &'a Tree,
    pub force: bool,
    wanted: BTreeMap<PathBuf, Node>,
    left: BTreeMap<PathBuf, Hindrance>,
}

impl<'a> Rewind<'a> {
    pub fn new(tree: &'a Tree, force: bool) -> Self {
        Self { tree, force, wanted: BTreeMap::new(), left: BTreeMap::new() }
    }

    /// What is on the disk.
    pub fn present(&self, path: &Path) -> &'a Node {
        self.tree.node(path).unwrap_or(&Node::Skipped)
    }

    /// What would be there, by the edits that have been taken back so far.
    pub fn planned(&self, path: &Path) -> &Node {
        self.wanted.get(path).unwrap_or(self.present(path))
    }

    /// A path goes back no further than someone else's last change to it.
    pub fn take_back(&mut self, edit: &Edit, batch: &Batch) {
        let (path, now) = (edit.path(), self.planned(edit.path()));
        if *now == edit.before || self.left.contains_key(path) {
            return;
        }
        match (self.force, *now == edit.after, batch.rivals.is_empty()) {
            (false, false, _) => self.leave(path, Hindrance::ChangedSince),
            (false, true, false) => self.leave(path, Hindrance::Shared),
            _ => self.put_back(edit),
        }
    }

    pub fn put_back(&mut self, edit: &Edit) {
        self.wanted.insert(edit.path().to_owned(), edit.before.clone());
    }

    pub fn leave(&mut self, path: &Path, why: Hindrance) {
        self.left.insert(path.to_owned(), why);
    }

    /// Leaves the folder just as it is, unless all of it would go.
    pub fn keep_unless_all_goes(&mut self, folder: &Path) {
        let all = self.tree.under(folder);
        if all.iter().any(|(path, node)| *self.planned(path) != Node::Missing && **node != Node::Skipped) {
            self.wanted.retain(|path, _| !path.starts_with(folder));
            self.left.retain(|path, _| !path.starts_with(folder));
            self.leave(folder, Hindrance::ChangedSince);
        }
    }

    /// The steps, each folder before what it holds, and the paths that are left.
    pub fn into_steps(mut self) -> (Vec<Step>, BTreeMap<PathBuf, Hindrance>) {
        let paths: Vec<_> = self.wanted.keys().cloned().collect();
        for path in paths.iter().rev() {
            let (from, to) = (self.present(path), self.planned(path));
            let why = match () {
                () if from == to => continue,
                () if !to.is_restorable() => Hindrance::NoCopy,
                () if matches!(from, Node::TooLarge | Node::Skipped) => Hindrance::NotSaved,
                () if !from.is_restorable() && !self.force => Hindrance::NotSaved,
                () if from.is_folder() && !to.is_folder() && !self.is_emptied(path) => Hindrance::NotEmpty,
                () => continue,
            };
            self.wanted.remove(path);
            // It need not be said of a folder that what was left is in it.
            let holds_left = self.left.range(path.clone()..).next().is_some_and(|(left, _)| left.starts_with(path));
            if !holds_left {
                self.leave(path, why);
            }
        }
        for path in &paths {
            let is_written = self.wanted.get(path).is_some_and(|to| *to != Node::Missing && to != self.present(path));
            if is_written && !self.make_way(path) {
                self.wanted.remove(path);
                self.leave(path, Hindrance::Blocked);
            }
        }
        let from = |path: &Path| self.tree.node(path).unwrap_or(&Node::Missing).clone();
        let steps = self.wanted.iter().map(|(path, to)| Step { path: path.clone(), from: from(path), to: to.clone() });
        (steps.filter(|step| step.from != step.to).collect(), self.left)
    }

    fn is_emptied(&self, folder: &Path) -> bool {
        let listing = self.tree.listing(folder);
        listing.is_some_and(|names| names.keys().all(|name| *self.planned(&folder.join(name)) == Node::Missing))
    }

    /// Plans the folders that the path lacks. False if something else is in their place, since writing through a link
    /// could reach any file.
    fn make_way(&mut self, path: &Path) -> bool {
        let mut lacking = Vec::new();
        for folder in path.ancestors().skip(1) {
            let is_folder = match self.wanted.get(folder).or(self.tree.node(folder)) {
                Some(Node::Missing) => None,
                Some(Node::Skipped) | None => fs::symlink_metadata(folder).ok().map(|found| found.is_dir()),
                Some(node) => Some(node.is_folder() || *node == Node::TooLarge),
            };
            match is_folder {
                Some(true) => {}
                Some(false) => return false,
                None => lacking.push((folder.to_owned(), USUAL_FOLDER)),
            }
        }
        self.wanted.extend(lacking);
        true
    }
}
