//! What the engine and the command line call.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use crate::database::{Database, decode, encode};
use crate::history::{not_covered, shown, summary};
use crate::node::Node;
use crate::recorder::{Known, Recorder};
use crate::room::Room;
use crate::scan::{Scan, TrackedCache};
use crate::tree::Tree;
use crate::{
    Act, ChangeSummary, Error, History, Limits, Options, Origin, Period, Place, Plan, Request, Result, Running, Undone,
    loss, undo,
};

/// How many workspaces' trees a process keeps in memory.
const KEPT_WORKSPACES: usize = 4;

impl Default for Limits {
    fn default() -> Self {
        Self { file_bytes: 50 << 20, total_bytes: 2048 << 20, age_ms: 14 * 86_400_000 }
    }
}

#[derive(Debug)]
pub struct Snapshots {
    pub(crate) options: Options,
    /// The most recently used last.
    kept: Mutex<Vec<(PathBuf, Known)>>,
    tracked: TrackedCache,
}

#[derive(Debug)]
pub struct Begun {
    pub running: Running,
    /// What [`Snapshots::uncopied`] would now return.
    pub uncopied: Vec<String>,
    /// All the files and folders of which there is no copy.
    pub not_covered: Vec<String>,
}

impl Snapshots {
    /// Touches nothing yet.
    pub fn new(options: Options) -> Self {
        let (home, left_out) = (resolved(&options.home), options.left_out.iter().map(|it| resolved(it)).collect());
        Self {
            options: Options { home, left_out, folder: resolved(&options.folder), ..options },
            kept: Mutex::default(),
            tracked: TrackedCache::default(),
        }
    }

    /// The uncommitted files and folders that destroying these places would take, and of which no copy can be made.
    pub fn uncopied(&self, workspace: &Path, places: &[Place]) -> Vec<String> {
        let workspace = &resolved(workspace);
        let saved = self.record(workspace, |recorder| {
            recorder.catch_up(None)?;
            recorder.cover(places.iter().flat_map(Place::roots))?;
            let uncopied = uncopied_in(&recorder.known.tree, workspace, places);
            recorder.release().map(|()| uncopied)
        });
        saved.unwrap_or_else(|_| {
            // Nothing can be copied, so a scan that reads no file tells what is at stake.
            let (mut tree, limits) = (Tree::default(), self.options.limits.unwrap_or_default());
            let mut roots: Vec<_> = places.iter().flat_map(Place::roots).collect();
            roots.retain(|root| !root.starts_with(workspace) || self.options.home.starts_with(workspace));
            roots.push(workspace.clone());
            let scan =
                Scan { tree: &tree, workspace, options: &self.options, limits, tracked: &self.tracked, retries: false };
            let listings = scan.run(&roots).listings;
            tree.update(listings);
            uncopied_in(&tree, workspace, places)
        })
    }

    /// Takes the snapshot. All that changes from now until [`Self::end`] may be the act's doing.
    pub fn begin(&self, workspace: &Path, act: &Act) -> Result<Begun> {
        let workspace = &resolved(workspace);
        self.record(workspace, |recorder| {
            Room::new(&recorder.database, recorder.limits, workspace)?.tidy()?;
            recorder.catch_up(None)?;
            recorder.cover(act.places.iter().flat_map(Place::roots))?;
            let (running, tree) = (recorder.database.begin_change(workspace, act)?, &recorder.known.tree);
            Ok(Begun {
                running,
                uncopied: uncopied_in(tree, workspace, &act.places),
                not_covered: not_covered(tree, workspace),
            })
        })
    }

    /// Takes it again, after the call has waited without doing anything. What changed meanwhile is not its doing.
    pub fn resume(&self, running: &Running) -> Result<()> {
        self.record(&running.workspace, |recorder| recorder.catch_up(Some(running.number)))
    }

    /// Returns what the act changed, if anything.
    pub fn end(&self, running: Running) -> Result<Option<ChangeSummary>> {
        self.record(&running.workspace, |recorder| recorder.finish(&running))
    }

    /// The newest changes of the workspace that is or holds `folder`, at most `limit` and from the time `since` on.
    pub fn history(&self, folder: &Path, since: i64, limit: usize) -> Result<History> {
        let list = |database: &Database, workspace: &Path, tree: &Tree| {
            let changes = database.changes(workspace)?.into_iter().filter(|it| !it.is_running && it.time >= since);
            let changes = changes.filter_map(|change| summary(database, workspace, &change).transpose()).take(limit);
            let (changes, not_covered) = (changes.collect::<Result<_>>()?, not_covered(tree, workspace));
            Ok(History { workspace: workspace.to_string_lossy().into_owned(), changes, not_covered })
        };
        let workspace = &self.workspace_of(folder)?;
        let current = self.record(workspace, |recorder| {
            recorder.catch_up(None)?;
            list(&recorder.database, workspace, &recorder.known.tree)
        });
        // Where nothing can be written, what is on record can still be listed.
        current.or_else(|_| {
            let database = Database::open_read_only(&self.options.folder)?;
            list(&database, workspace, &Known::load(&database, workspace, None)?.tree)
        })
    }

    /// The changes that a session's calls made, and the undos since the first of them, oldest first. It scans nothing.
    pub fn changes_of(&self, workspace: &Path, session: &str) -> Result<Vec<ChangeSummary>> {
        let workspace = &match self.workspace_of(workspace) {
            Err(Error::UnknownWorkspace(_)) => return Ok(Vec::new()),
            found => found?,
        };
        let database = Database::open_read_only(&self.options.folder)?;
        let is_own = |act: &Act| act.origin == Origin::Call && act.session == session;
        let changes = database.changes(workspace)?.into_iter().rev().skip_while(|it| !is_own(&it.act));
        let changes = changes.filter(|it| !it.is_running && (is_own(&it.act) || it.act.origin == Origin::Undo));
        changes.filter_map(|change| summary(&database, workspace, &change).transpose()).collect()
    }

    /// For each workspace in which something has changed from the time `since` on, what that adds up to.
    pub fn periods(&self, since: i64) -> Result<Vec<Period>> {
        let Some(database) = self.open_to_read()? else { return Ok(Vec::new()) };
        let workspaces = database.workspaces_changed(since)?;
        let is_unsettled = |it: &&PathBuf| {
            database.running_changes(it).is_ok_and(|running| running.iter().any(|it| !database.is_alive(it.number)))
        };
        let unsettled: Vec<_> = workspaces.iter().filter(is_unsettled).collect();
        drop(database);
        // What a call did before its process was killed is on record only after another scan.
        for workspace in unsettled {
            _ = self.record(workspace, |recorder| recorder.catch_up(None));
        }
        let Some(database) = self.open_to_read()? else { return Ok(Vec::new()) };
        workspaces.iter().map(|workspace| Period::of(&database, workspace, since)).collect()
    }

    /// Whether the change with this number is still on record.
    pub fn has_change(&self, number: i64) -> bool {
        let has = |database: Database| database.batches(number).is_ok_and(|batches| !batches.is_empty());
        self.open_to_read().ok().flatten().is_some_and(has)
    }

    /// What undoing would do. With `reads_texts`, each file comes with its text now and afterwards.
    pub fn plan(&self, folder: &Path, request: &Request, reads_texts: bool) -> Result<Plan> {
        self.record(&self.workspace_of(folder)?, |recorder| undo::plan(recorder, request, reads_texts))
    }

    /// Carries out the plan whose digest is `agreed`, and fails if the request would now have another.
    pub fn undo(&self, folder: &Path, request: &Request, agreed: &str, command: &str) -> Result<Undone> {
        self.record(&self.workspace_of(folder)?, |recorder| undo::carry_out(recorder, request, agreed, command))
    }

    /// Every content that is on record for each of the paths, given to `take` with the path's place in the list.
    pub fn versions(&self, workspace: &Path, paths: &[PathBuf], mut take: impl FnMut(usize, Vec<u8>)) -> Result<()> {
        let workspace = &self.workspace_of(workspace)?;
        self.record(workspace, |Recorder { database, known, .. }| {
            let mut versions = BTreeSet::new();
            let places: HashMap<&Path, usize> = paths.iter().map(PathBuf::as_path).zip(0..).collect();
            let mut add = |path: &Path, node: &Node| versions.extend(places.get(path).copied().zip(node.id()));
            paths
                .iter()
                .filter_map(|path| Some((path, known.tree.node(path)?)))
                .for_each(|(path, node)| add(path, node));
            for change in database.changes(workspace)? {
                let batches = database.batches(change.number)?;
                batches.iter().flat_map(|(_, batch)| &batch.edits).for_each(|edit| add(edit.path(), &edit.before));
            }
            let staged = database.stage(&versions.iter().map(|(_, id)| *id).collect())?;
            for (index, id) in versions {
                fs::read(staged.path(id)).into_iter().for_each(|bytes| take(index, bytes));
            }
            Ok(())
        })
    }

    fn workspace_of(&self, folder: &Path) -> Result<PathBuf> {
        let folder = resolved(folder);
        let found = self.open_to_read()?.map(|database| database.workspace_of(&folder)).transpose()?;
        found.flatten().ok_or(Error::UnknownWorkspace(folder))
    }

    /// `None` if no snapshot was ever taken.
    fn open_to_read(&self) -> Result<Option<Database>> {
        let store = &self.options.folder;
        // Only a writer can roll back what a killed process left.
        let open = || Database::open(store).or_else(|_| Database::open_read_only(store));
        Database::exists(store).then(open).transpose()
    }

    /// Runs `work` with the database locked, and commits if it succeeds.
    pub(crate) fn record<T>(&self, workspace: &Path, work: impl FnOnce(&mut Recorder) -> Result<T>) -> Result<T> {
        let mut kept = self.kept.lock().unwrap_or_else(PoisonError::into_inner);
        let known = kept.iter().position(|(path, _)| path == workspace).map(|index| kept.remove(index).1);
        let (database, retries) =
            (Database::open(&self.options.folder)?, known.is_none() && self.options.limits.is_some());
        let limits = match self.options.limits {
            Some(limits) => {
                database.execute("UPDATE upkeep SET limits = ?1 WHERE limits IS NOT ?1", [encode(&limits)?])?;
                limits
            }
            None => match database.rows::<(Vec<u8>,)>("SELECT limits FROM upkeep WHERE limits NOT NULL", [])?.pop() {
                Some((limits,)) => decode(&limits)?,
                None => Limits::default(),
            },
        };
        let (known, workspace) = (Known::load(&database, workspace, known)?, workspace.to_owned());
        let (options, tracked) = (&self.options, &self.tracked);
        let mut recorder = Recorder { database, workspace, known, limits, options, tracked, retries };

        let result = work(&mut recorder)?;
        recorder.database.commit()?;
        kept.push((recorder.workspace, recorder.known));
        let excess = kept.len().saturating_sub(KEPT_WORKSPACES);
        kept.drain(..excess);
        Ok(result)
    }
}

fn uncopied_in(tree: &Tree, workspace: &Path, places: &[Place]) -> Vec<String> {
    let mut paths = BTreeSet::new();
    for place in places.iter().filter(|place| place.is_destroyed) {
        let (is_in_place, start) = (place.matcher(), place.start());
        let within = tree.roots().into_iter().filter(|root| root.starts_with(&start) && *root != start);
        let is_start_needed = place.roots().contains(&start) || tree.node(&start) != Some(&Node::TooLarge);
        for (path, node) in within.chain(is_start_needed.then(|| start.clone())).flat_map(|root| tree.under(&root)) {
            match node {
                Node::Uncopied { size: 1.., .. } if is_in_place(&path) => _ = paths.insert(path),
                Node::TooLarge if is_in_place(&path) || path == start => _ = paths.insert(path),
                _ => {}
            }
        }
    }
    loss::uncommitted(paths.into_iter().collect()).iter().map(|path| shown(workspace, path)).collect()
}

/// With its links resolved as far as it exists, so that a deleted workspace keeps its name.
pub(crate) fn resolved(path: &Path) -> PathBuf {
    let real =
        |above: &Path| Some(above.canonicalize().ok()?.join(path.strip_prefix(above).ok()?).components().collect());
    // Windows would give the path in a spelling that calls do not use.
    path.ancestors().find_map(real).filter(|_| cfg!(unix)).unwrap_or_else(|| path.components().collect())
}
