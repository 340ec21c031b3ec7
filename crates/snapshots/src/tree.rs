//! A workspace as it was last seen, and how a newer sight of it differs.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use crate::change::Edit;
use crate::node::{Entry, Node};

/// What a folder holds, by name.
pub(crate) type Listing = BTreeMap<OsString, Entry>;

/// The key of the listing of roots, whose names are whole paths: the workspace, and what calls name outside it.
pub(crate) const ROOTS: &str = "";

#[derive(Debug, Default)]
pub(crate) struct Tree {
    /// By the folder's absolute path. A folder that could never be listed has none.
    pub listings: HashMap<OsString, Listing>,
    /// The folders whose listing has changed or gone since the tree was stored.
    pub unstored: BTreeSet<OsString>,
}

impl Tree {
    pub fn listing(&self, folder: impl AsRef<OsStr>) -> Option<&Listing> {
        self.listings.get(folder.as_ref())
    }

    pub fn roots(&self) -> Vec<PathBuf> {
        self.listing(ROOTS).into_iter().flatten().map(|(root, _)| root.into()).collect()
    }

    pub fn root(&self, path: &Path) -> Option<&Entry> {
        self.listing(ROOTS)?.get(path.as_os_str())
    }

    /// `None` if that is not known, as for a path outside the roots or in a cache.
    pub fn node(&self, path: &Path) -> Option<&Node> {
        self.root(path).map(|root| &root.node).or_else(|| self.node_in_parent(path))
    }

    fn node_in_parent(&self, path: &Path) -> Option<&Node> {
        let (parent, name) = path.parent().zip(path.file_name())?;
        match self.listing(parent) {
            Some(listing) => Some(listing.get(name).map_or(&Node::Missing, |entry| &entry.node)),
            None => match self.node(parent)? {
                Node::Folder { .. } | Node::TooLarge | Node::Skipped => None,
                _ => Some(&Node::Missing),
            },
        }
    }

    /// `root` and all that is known to lie under it.
    pub fn under(&self, root: &Path) -> Vec<(PathBuf, &Node)> {
        let (mut found, mut next) = (Vec::new(), Vec::from_iter(self.node(root).map(|node| (root.to_owned(), node))));
        while let Some((path, node)) = next.pop() {
            let children = self.listing(&path).filter(|_| node.is_folder()).into_iter().flatten();
            next.extend(children.map(|(name, entry)| (path.join(name), &entry.node)));
            found.push((path, node));
        }
        found
    }

    /// Takes newer listings, and returns what they change. What is seen for the first time is no change.
    pub fn update(&mut self, newer: HashMap<OsString, Listing>) -> Vec<Edit> {
        let (mut edits, mut gone) = (BTreeMap::new(), Vec::new());
        // A first scan has nothing to differ from.
        for (folder, listing) in newer.iter().filter(|_| !self.listings.is_empty()) {
            let old = self.listing(folder);
            for name in old.into_iter().flat_map(Listing::keys).chain(listing.keys()).collect::<BTreeSet<_>>() {
                let path = Path::new(folder).join(name);
                let old = old.and_then(|old| old.get(name));
                let Some(before) = old.map(|entry| &entry.node).or_else(|| self.node(&path)) else { continue };
                let new = listing.get(name);
                let after = new.map_or(&Node::Missing, |entry| &entry.node);
                let is_copied_late =
                    matches!(before, Node::Uncopied { stamp, .. } if new.and_then(|it| it.stamp) == Some(*stamp));
                if before == after || is_copied_late {
                    continue;
                }
                let is_out_of_sight = before.is_folder() && matches!(after, Node::Skipped | Node::TooLarge);
                if before.is_folder() && !after.is_folder() {
                    for (below, node) in self.under(&path) {
                        gone.extend(node.is_folder().then(|| below.clone()));
                        if !is_out_of_sight && below != path && *node != Node::Skipped {
                            edits.insert(below, (node.clone(), Node::Missing));
                        }
                    }
                }
                match (before, after) {
                    (Node::Skipped, _) | (Node::Missing, Node::Skipped) | (Node::TooLarge, Node::Folder { .. }) => {}
                    _ if is_out_of_sight => {}
                    _ => _ = edits.insert(path, (before.clone(), after.clone())),
                }
            }
        }
        gone.into_iter().for_each(|folder| self.drop_listing(folder));
        for (folder, listing) in newer {
            if self.listing(&folder) != Some(&listing) {
                self.unstored.insert(folder.clone());
                self.listings.insert(folder, listing);
            }
        }
        edits.into_iter().map(|(path, (before, after))| Edit::new(path, before, after)).collect()
    }

    /// Forgets a root, and what no other root holds of it.
    pub fn drop_root(&mut self, root: &Path) {
        let folders: Vec<_> = self.under(root).into_iter().filter(|(_, it)| it.is_folder()).map(|it| it.0).collect();
        self.listings.entry(ROOTS.into()).or_default().remove(root.as_os_str());
        self.unstored.insert(ROOTS.into());
        for folder in folders {
            if !self.node(&folder).is_some_and(Node::is_folder) {
                self.drop_listing(folder);
            }
        }
    }

    fn drop_listing(&mut self, folder: PathBuf) {
        self.listings.remove(folder.as_os_str());
        self.unstored.insert(folder.into());
    }
}
