//! One turn at the database, for one workspace: it scans, saves, and logs each edit as some change's.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use warrant_workspace::git::Repository;

use crate::change::{Act, Batch, Change, Edit, Origin};
use crate::database::{Database, decode, encode, key};
use crate::git_folder::GIT;
use crate::node::{Node, nanoseconds, now_ms};
use crate::repositories::{self, Repositories};
use crate::scan::{Scan, TrackedCache};
use crate::snapshots::resolved;
use crate::tree::Tree;
use crate::{ChangeSummary, Limits, Options, Result, Running, history, loss, saving};

/// All that is known of a workspace. A process keeps it between calls, as loading it takes longer than a scan.
#[derive(Debug, Default)]
pub(crate) struct Known {
    pub tree: Tree,
    pub repositories: Repositories,
    version: i64,
}

impl Known {
    /// `kept` is used if nobody has written since.
    pub fn load(database: &Database, workspace: &Path, kept: Option<Self>) -> Result<Self> {
        let query = "SELECT version, refs FROM workspaces WHERE path = ?1 AND refs IS NOT NULL";
        let Some((version, refs)) = database.rows::<(i64, Vec<u8>)>(query, [key(workspace)])?.pop() else {
            return Ok(Self::default());
        };
        if let Some(kept) = kept.filter(|kept| kept.version == version) {
            return Ok(kept);
        }
        let tree = Tree { listings: database.listings(workspace, |_| true)?, ..Tree::default() };
        Ok(Self { tree, repositories: decode(&refs)?, version })
    }
}

pub(crate) struct Recorder<'a> {
    pub database: Database,
    pub workspace: PathBuf,
    pub known: Known,
    pub limits: Limits,
    pub options: &'a Options,
    pub tracked: &'a TrackedCache,
    /// Looks again at the folders that were too large.
    pub retries: bool,
}

impl Recorder<'_> {
    /// Saves and logs what has changed since the last scan. The running change `idle` is known not to have done it.
    pub fn catch_up(&mut self, idle: Option<i64>) -> Result<()> {
        let mut roots = self.known.tree.roots();
        roots.extend(self.own_roots().into_iter().filter(|root| self.known.tree.root(root).is_none()));
        let mut edits = self.scan(&roots)?;
        let Known { tree, repositories, .. } = &mut self.known;
        let refs = repositories::update(repositories, tree, &self.workspace, &mut edits);

        let running = self.database.running_changes(&self.workspace)?;
        let suspects = running.iter().filter(|change| Some(change.number) != idle);
        let suspects: Vec<_> = suspects.map(|it| Suspect::new(it, self.database.is_alive(it.number))).collect();
        let is_any_dead = suspects.iter().any(|suspect| !suspect.is_alive);
        let mut batches = BTreeMap::<Vec<usize>, Batch>::new();
        edits.into_iter().for_each(|edit| batches.entry(makers(&suspects, &edit)).or_default().edits.push(edit));
        for edit in refs {
            let folder = Edit::new(Path::new(&edit.repository).join(GIT), Node::Missing, Node::Missing);
            batches.entry(makers(&suspects, &folder)).or_default().refs.push(edit);
        }
        for (makers, mut batch) in batches {
            let makers: Vec<_> = makers.iter().filter_map(|index| suspects.get(*index)).map(|it| it.change).collect();
            let counts_replacing = makers.is_empty() && is_any_dead
                || makers.iter().any(|it| it.act.origin == Origin::Call && !it.act.is_edit);
            if !makers.iter().any(|change| change.act.origin == Origin::Undo) {
                loss::mark(&mut batch, &self.known.repositories, counts_replacing, self.limits.file_bytes);
            }
            let mut numbers: Vec<_> = makers.iter().map(|change| change.number).collect();
            if numbers.is_empty() {
                numbers.push(self.database.add_change(&self.workspace, &Act::default(), false)?);
            }
            for number in &numbers {
                batch.rivals = numbers.iter().copied().filter(|other| other != number).collect();
                self.database.add_batch(*number, &batch)?;
            }
        }
        let mut dead = suspects.iter().filter(|suspect| !suspect.is_alive);
        dead.try_for_each(|suspect| self.database.end_change(suspect.change.number))?;
        self.store()
    }

    /// Saves these paths too, unless they are saved already. Call it just after [`Self::catch_up`].
    pub fn cover(&mut self, paths: impl IntoIterator<Item = PathBuf>) -> Result<()> {
        let paths: BTreeSet<_> = paths.into_iter().collect();
        // The outermost first. If one of them is too large, those in it are still unknown in the next round.
        loop {
            let mut roots: Vec<PathBuf> = Vec::new();
            for path in paths.iter().filter(|it| self.known.tree.node(it).is_none() && !self.is_with_workspace(it)) {
                roots.extend(roots.last().is_none_or(|root| !path.starts_with(root)).then(|| path.clone()));
            }
            if roots.is_empty() {
                return self.store();
            }
            self.scan(&roots)?;
        }
    }

    /// Logs the last edits of a change, and ends it.
    pub fn finish(&mut self, running: &Running) -> Result<Option<ChangeSummary>> {
        self.catch_up(None)?;
        let change = self.database.running_changes(&self.workspace)?.into_iter().find(|it| it.number == running.number);
        self.database.end_change(running.number)?;
        self.release()?;
        change.map_or(Ok(None), |change| history::summary(&self.database, &self.workspace, &change))
    }

    /// Forgets what lies outside the workspace, once no call needs it.
    pub fn release(&mut self) -> Result<()> {
        if self.database.running_changes(&self.workspace)?.is_empty() {
            let own = self.own_roots();
            for root in self.known.tree.roots().iter().filter(|root| !own.contains(root)) {
                self.known.tree.drop_root(root);
            }
        }
        self.store()
    }

    /// Whether a scan of the workspace settles the path: it is saved, or it is left out as disposable.
    fn is_with_workspace(&self, path: &Path) -> bool {
        let nearest = path.ancestors().find_map(|above| self.known.tree.node(above));
        path.starts_with(&self.workspace) && nearest != Some(&Node::TooLarge)
    }

    /// The workspace, and its repository's `.git` if that lies elsewhere.
    fn own_roots(&self) -> Vec<PathBuf> {
        let folder = Repository::around(&self.workspace).map(|it| resolved(&it.common_folder()));
        let outer = folder.filter(|folder| folder.ends_with(GIT) && !folder.starts_with(&self.workspace));
        outer.into_iter().chain([self.workspace.clone()]).collect()
    }

    fn scan(&mut self, roots: &[PathBuf]) -> Result<Vec<Edit>> {
        let Self { workspace, options, limits, tracked, .. } = self;
        let retries = std::mem::take(&mut self.retries);
        let found = Scan { tree: &self.known.tree, workspace, options, limits: *limits, tracked, retries }.run(roots);
        Ok(self.known.tree.update(saving::save(&self.database, *limits, workspace, found)?))
    }

    fn store(&mut self) -> Result<()> {
        self.database.store_tree(&self.workspace, &mut self.known.tree)?;
        self.known.version = nanoseconds(SystemTime::now()).max(self.known.version.saturating_add(1));
        let upsert = "INSERT INTO workspaces (path, used, version, refs) VALUES (?1, ?2, ?3, ?4)
                      ON CONFLICT DO UPDATE SET used = ?2, version = ?3, refs = ?4";
        let values = (key(&self.workspace), now_ms(), self.known.version, encode(&self.known.repositories)?);
        self.database.execute(upsert, values).map(drop)
    }
}

/// A running change, which may have made an edit.
struct Suspect<'a> {
    change: &'a Change,
    is_alive: bool,
    names: Box<dyn Fn(&Path) -> bool>,
    starts: Vec<PathBuf>,
}

impl<'a> Suspect<'a> {
    fn new(change: &'a Change, is_alive: bool) -> Self {
        let places = &change.act.places;
        let matchers: Vec<_> = places.iter().map(|place| place.matcher()).collect();
        let names = Box::new(move |path: &Path| matchers.iter().any(|matches| matches(path)));
        Self { change, is_alive, names, starts: places.iter().map(|place| place.start()).collect() }
    }

    fn names(&self, edit: &Edit) -> bool {
        let is_on_the_way = edit.before == Node::Missing && self.starts.iter().any(|it| it.starts_with(edit.path()));
        is_on_the_way || (self.names)(edit.path())
    }
}

/// Which suspects may have made the edit: those that name its path or, failing that, any that runs a program. Of one
/// session's, the newest stands for all, as in Code Mode the others are the programs that called it.
fn makers(suspects: &[Suspect], edit: &Edit) -> Vec<usize> {
    // An undo keeps the database locked from its first write to its last scan.
    if suspects.first().is_some_and(|newest| newest.is_alive && newest.change.act.origin == Origin::Undo) {
        return vec![0];
    }
    let is_named = suspects.iter().any(|suspect| suspect.names(edit));
    // If its process died, the user may have worked for hours since. So it gets only what is safe to take back.
    let may_have = |suspect: &Suspect| match suspect.is_alive {
        false if edit.after != Node::Missing => false,
        _ if is_named => suspect.names(edit),
        _ => !suspect.change.act.is_edit,
    };
    let mut sessions = BTreeSet::new();
    let makers = suspects.iter().enumerate().filter(|(_, it)| may_have(it) && sessions.insert(&it.change.act.session));
    makers.map(|(index, _)| index).collect()
}
