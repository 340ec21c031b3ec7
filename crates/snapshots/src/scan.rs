//! Finds the folders that differ from the tree. It reads no file's content.

use std::collections::{BTreeSet, HashMap};
use std::ffi::{OsStr, OsString};
use std::fs::{self, DirEntry, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use bstr::ByteSlice;
use once_cell::sync::OnceCell;
use warrant_workspace::git::Repository;
use warrant_workspace::ignores::Ignores;
use warrant_workspace::{Subfolders, walk};

use crate::git_folder::{GIT, Part, part_of};
use crate::node::{Entry, Node, Stat, nanoseconds};
use crate::tree::{Listing, ROOTS, Tree};
use crate::undo::PARTIAL_FILE;
use crate::{Limits, Options};

/// How many new paths one scan takes of the workspace, and of any other root.
const MAX_NEW_IN_WORKSPACE: u64 = 500_000;
const MAX_NEW_ELSEWHERE: u64 = 50_000;

/// A file that must be read. Until it is saved, its listing has it as [`Node::Uncopied`].
#[derive(Debug)]
pub(crate) struct Unread {
    pub folder: OsString,
    pub name: OsString,
    pub stat: Stat,
    pub is_settled: bool,
    pub is_object: bool,
    /// It could not be saved before, and has not changed since.
    pub is_retry: bool,
}

impl Unread {
    pub fn path(&self) -> PathBuf {
        Path::new(&self.folder).join(&self.name)
    }
}

#[derive(Debug, Default)]
pub(crate) struct Found {
    /// The listings that may differ from the tree's.
    pub listings: HashMap<OsString, Listing>,
    pub unread: Vec<Unread>,
}

/// For each repository, the stamp of its index and the disposable paths that it tracks. Asking git takes a while.
pub(crate) type TrackedCache = Mutex<HashMap<PathBuf, (u64, Arc<BTreeSet<PathBuf>>)>>;

pub(crate) struct Scan<'a> {
    pub tree: &'a Tree,
    pub workspace: &'a Path,
    pub options: &'a Options,
    pub limits: Limits,
    pub tracked: &'a TrackedCache,
    /// Looks again at the folders that were too large.
    pub retries: bool,
}

/// What decides which of a folder's entries are disposable.
struct Project {
    top: PathBuf,
    repository: Option<Repository>,
    ignores: Ignores,
    tracked: OnceCell<Arc<BTreeSet<PathBuf>>>,
}

impl Project {
    fn at(top: &Path) -> Arc<Self> {
        let repository = Repository::around(top);
        let ignores = Ignores::under(top, repository.clone());
        Arc::new(Self { top: top.to_owned(), repository, ignores, tracked: OnceCell::new() })
    }
}

/// One walk of one root.
struct Pass<'a> {
    scan: &'a Scan<'a>,
    now: i64,
    /// Without this, a folder that is new counts as too large.
    takes_new_folders: bool,
    max_paths: u64,
    paths: AtomicU64,
    bytes: AtomicU64,
}

impl Scan<'_> {
    pub fn run(&self, roots: &[PathBuf]) -> Found {
        let mut all = Found::default();
        let mut listing = self.tree.listing(ROOTS).cloned().unwrap_or_default();
        for root in roots {
            let is_vast = self.options.home.starts_with(root);
            let whole = (!is_vast).then(|| self.pass(root, true)).flatten();
            let (entry, found) =
                whole.or_else(|| self.pass(root, false)).unwrap_or((Node::TooLarge.into(), Found::default()));
            listing.insert(root.into(), entry);
            all.listings.extend(found.listings);
            all.unread.extend(found.unread);
        }
        all.listings.insert(ROOTS.into(), listing);
        all
    }

    /// `None` if the root has too much that is new.
    fn pass(&self, root: &Path, takes_new_folders: bool) -> Option<(Entry, Found)> {
        let max_paths = if root == self.workspace { MAX_NEW_IN_WORKSPACE } else { MAX_NEW_ELSEWHERE };
        let (now, (paths, bytes)) = (nanoseconds(SystemTime::now()), Default::default());
        let pass = Pass { scan: self, now, takes_new_folders, max_paths, paths, bytes };

        let (old, mut all) = (self.tree.root(root), Found::default());
        let entry = match fs::symlink_metadata(root) {
            _ if root.starts_with(&self.options.folder) => Node::Skipped.into(),
            Ok(metadata) => pass.entry(Path::new(ROOTS), root.as_os_str(), &metadata, old, &mut all.unread),
            Err(error) if is_absence(&error) => Node::Missing.into(),
            Err(_) => old.cloned().unwrap_or(Node::Skipped.into()),
        };
        if entry.node.is_folder() {
            let project = (!root.ends_with(GIT)).then(|| Project::at(root));
            for found in walk(root, project, |folder, project, entries| pass.folder(folder, project, entries)) {
                all.listings.extend(found.listings);
                all.unread.extend(found.unread);
            }
        }
        (!pass.is_over()).then_some((entry, all))
    }

    fn is_disposable(&self, project: &Project, path: &Path, is_folder: bool, old: Option<&Node>) -> bool {
        let is_cache = || path.file_name().is_some_and(|name| (self.options.is_cache)(&name.to_string_lossy()));
        let Ok(relative) = path.strip_prefix(&project.top) else { return false };
        if !(self.options.is_disposable)(&relative.to_string_lossy().replace('\\', "/")) {
            return false;
        }
        let is_tracked = || {
            self.tracked_in(project)
                .range::<Path, _>((std::ops::Bound::Included(path), std::ops::Bound::Unbounded))
                .next()
                .is_some_and(|it| it.starts_with(path))
        };
        match old {
            // Deleting `.gitignore` must not make `node_modules` look like new work.
            Some(Node::Skipped) if is_cache() => true,
            None if project.repository.is_none() && is_cache() => true,
            _ => project.ignores.ignore(path, is_folder) && !is_tracked(),
        }
    }

    fn tracked_in<'p>(&self, project: &'p Project) -> &'p BTreeSet<PathBuf> {
        project.tracked.get_or_init(|| {
            let Some(repository) = &project.repository else { return Arc::default() };
            let stamp = fs::metadata(repository.root().join(GIT).join("index")).ok().map(|it| Stat::of(&it).stamp());
            let cache = || self.tracked.lock().unwrap_or_else(PoisonError::into_inner);
            if let Some((_, paths)) = cache().get(&project.top).filter(|(known, _)| Some(*known) == stamp) {
                return Arc::clone(paths);
            }
            let all = repository.tracked(".").unwrap_or_default().into_iter();
            let disposable = all.filter(|path| (self.options.is_disposable)(&path.to_str_lossy()));
            let paths = Arc::new(disposable.map(|path| project.top.join(path.to_path_lossy())).collect());
            cache().extend(stamp.map(|stamp| (project.top.clone(), (stamp, Arc::clone(&paths)))));
            paths
        })
    }
}

/// `None` inside a `.git` folder.
type Context = Option<Arc<Project>>;

impl Pass<'_> {
    /// A folder that cannot be listed keeps its old listing: what it holds is hidden, not deleted.
    fn folder(
        &self,
        folder: &Path,
        project: Context,
        entries: io::Result<Vec<DirEntry>>,
    ) -> (Found, Subfolders<Context>) {
        let (mut found, mut subfolders) = (Found::default(), Subfolders::new());
        let (Ok(entries), false) = (entries, self.is_over()) else { return (found, subfolders) };
        let entries: Vec<_> = entries.into_iter().map(|entry| (entry.file_name(), entry)).collect();
        let is_repository = entries.iter().any(|(name, _)| name == GIT);
        let project =
            project.map(|outer| if is_repository && outer.top != folder { Project::at(folder) } else { outer });
        let old_listing = self.scan.tree.listing(folder);

        let (mut listing, mut is_same) = (Vec::with_capacity(entries.len()), true);
        for (name, on_disk) in entries.into_iter().filter(|(name, _)| name != PARTIAL_FILE) {
            let old = old_listing.and_then(|listing| listing.get(&name));
            let entry = match on_disk.metadata() {
                Ok(metadata) if self.skips(folder, &name, &metadata, old, project.as_deref()) => Node::Skipped.into(),
                Ok(metadata) => self.entry(folder, &name, &metadata, old, &mut found.unread),
                Err(error) if is_absence(&error) => continue,
                Err(_) => old.cloned().unwrap_or(Node::Skipped.into()),
            };
            if entry.node.is_folder() {
                subfolders.push((folder.join(&name), project.clone().filter(|_| name != GIT)));
            }
            is_same &= old == Some(&entry);
            listing.push((name, entry));
        }
        if !is_same || !found.unread.is_empty() || old_listing.map(Listing::len) != Some(listing.len()) {
            found.listings.insert(folder.into(), listing.into_iter().collect());
        }
        (found, subfolders)
    }

    fn skips(
        &self,
        folder: &Path,
        name: &OsStr,
        metadata: &Metadata,
        old: Option<&Entry>,
        project: Option<&Project>,
    ) -> bool {
        // A file that is saved stays so, which spares most files the look at their name.
        if !metadata.is_dir() && old.is_some_and(|old| old.node != Node::Skipped) {
            return false;
        }
        let path = folder.join(name);
        self.scan.options.left_out.contains(&path)
            || match project {
                Some(project) => self.scan.is_disposable(project, &path, metadata.is_dir(), old.map(|old| &old.node)),
                None => path.extension().is_some_and(|it| it == "lock") || name.as_encoded_bytes().starts_with(b"tmp_"),
            }
    }

    fn entry(
        &self,
        folder: &Path,
        name: &OsStr,
        metadata: &Metadata,
        old: Option<&Entry>,
        unread: &mut Vec<Unread>,
    ) -> Entry {
        let stat = Stat::of(metadata);
        if old.is_none() {
            self.paths.fetch_add(1, Ordering::Relaxed);
        }
        if metadata.is_dir() {
            return match old.map(|old| &old.node) {
                Some(Node::Folder { .. }) => Node::Folder { mode: stat.mode },
                Some(Node::TooLarge) if !self.scan.retries => Node::TooLarge,
                _ if self.takes_new_folders => Node::Folder { mode: stat.mode },
                _ => Node::TooLarge,
            }
            .into();
        }
        if metadata.is_symlink() {
            return fs::read_link(folder.join(name)).map_or(Node::Skipped, |target| Node::Link(target.into())).into();
        }
        if !metadata.is_file() {
            return Node::Skipped.into();
        }

        let git_part = || part_of(&folder.join(name)).map(|(_, part)| part);
        let is_large = stat.size > self.scan.limits.file_bytes;
        let stat = if is_large && git_part() == Some(Part::Object) { stat.without_times() } else { stat };
        if let Some(old) = old.filter(|old| old.stamp == Some(stat.stamp())) {
            return old.clone();
        }
        let (part, node) = (git_part(), Node::Uncopied { size: stat.size, stamp: stat.stamp() });
        let is_retry = old.is_some_and(|old| old.node == node);
        if !is_large || part == Some(Part::Object) {
            self.bytes.fetch_add(if part.is_none() && !is_retry { stat.size } else { 0 }, Ordering::Relaxed);
            let (is_settled, is_object) = (stat.is_settled(self.now), part == Some(Part::Object));
            unread.push(Unread { folder: folder.into(), name: name.into(), stat, is_settled, is_object, is_retry });
        }
        node.into()
    }

    fn is_over(&self) -> bool {
        self.takes_new_folders
            && (self.paths.load(Ordering::Relaxed) > self.max_paths
                || self.bytes.load(Ordering::Relaxed) > self.scan.limits.total_bytes)
    }
}

fn is_absence(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}
