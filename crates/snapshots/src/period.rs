//! What a workspace's changes since some time add up to.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use serde::Serialize;
use warrant_workspace::git::Repository;

use crate::Result;
use crate::change::{Batch, Edit, Origin};
use crate::database::Database;
use crate::history::{ChangeSummary, shown, summary};
use crate::node::{Id, Node};

#[derive(Clone, Debug)]
pub struct Period {
    pub workspace: String,
    /// Oldest first.
    pub losses: Vec<Loss>,
    pub files: ChangedFiles,
}

/// A change that destroyed unsaved work.
#[derive(Clone, Debug)]
pub struct Loss {
    pub change: ChangeSummary,
    /// All that it took has been put back since.
    pub is_restored: bool,
    /// It only rewrote files, or deleted new ones, in which all that was unsaved came from calls.
    pub is_own_work: bool,
}

/// How calls and undos have left the files, compared with before the first of them. Each list is sorted.
#[derive(Clone, Debug, Default, Serialize, ts_rs::TS)]
pub struct ChangedFiles {
    pub added: Vec<String>,
    pub modified: Vec<String>,
    pub deleted: Vec<String>,
}

/// One file, from the first call that changed it.
struct Trail {
    first: Node,
    last: Node,
    /// The last content that no call wrote. Some of it may live on in the file, until a loss takes that.
    users: Node,
}

/// Something that a change took, as a later change would bring it back.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Taken {
    File(PathBuf, Option<Id>),
    /// With its repository, name and commit.
    Ref(OsString, String, Option<String>),
}

/// A loss, until the later changes have been seen.
struct OpenLoss {
    change: ChangeSummary,
    taken: HashSet<Taken>,
    /// It took only the agent's own work if git has these contents. `None` if it took more in any case.
    own_if_saved: Option<Vec<String>>,
}

impl Period {
    pub(crate) fn of(database: &Database, workspace: &Path, since: i64) -> Result<Self> {
        let mut changes = database.changes(workspace)?;
        changes.retain(|change| !change.is_running && change.time >= since);
        let (mut trails, mut is_back, mut losses) = (HashMap::new(), HashMap::new(), Vec::new());
        // What changed before the first call is the user's doing.
        for change in changes.iter().rev().skip_while(|change| change.act.origin == Origin::BetweenCalls) {
            let batches: Vec<Batch> = database.batches(change.number)?.into_iter().map(|(_, batch)| batch).collect();
            let edits = || batches.iter().flat_map(|batch| &batch.edits).filter(|edit| edit.git_part().is_none());
            let (origin, taken) = (change.act.origin, taken_by(&batches));
            if !taken.is_empty() && origin != Origin::Undo {
                is_back.extend(taken.iter().map(|thing| (thing.clone(), false)));
                let own_if_saved = users_contents(edits(), &trails).filter(|_| !taken.iter().any(Taken::is_ref));
                let summary = summary(database, workspace, change)?.filter(|summary| !summary.lost.is_empty());
                losses.extend(summary.map(|change| OpenLoss { change, taken, own_if_saved }));
            }
            follow_returns(&mut is_back, origin, &batches);
            for edit in edits().filter(|_| origin != Origin::BetweenCalls) {
                trails.entry(edit.path().to_owned()).or_insert_with(|| Trail::before(edit)).follow(edit, origin);
            }
        }
        Ok(Self {
            workspace: workspace.to_string_lossy().into_owned(),
            losses: settle(losses, &is_back, workspace),
            files: ChangedFiles::of(workspace, trails),
        })
    }
}

impl Trail {
    fn before(edit: &Edit) -> Self {
        Self { first: edit.before.clone(), last: edit.before.clone(), users: edit.before.clone() }
    }

    fn follow(&mut self, edit: &Edit, origin: Origin) {
        if origin == Origin::Undo {
            self.users = edit.after.clone();
        } else if edit.is_loss {
            self.users = Node::Missing;
        } else if self.last != edit.before {
            self.users = edit.before.clone();
        }
        self.last = edit.after.clone();
    }
}

impl Taken {
    fn is_ref(&self) -> bool {
        matches!(self, Self::Ref(..))
    }
}

impl ChangedFiles {
    fn of(workspace: &Path, trails: HashMap<PathBuf, Trail>) -> Self {
        let is_file = |node: &Node| matches!(node, Node::File { .. } | Node::Link(_) | Node::Uncopied { .. });
        let by_name: BTreeMap<_, _> = trails.into_iter().map(|(path, it)| (shown(workspace, &path), it)).collect();
        let mut files = Self::default();
        for (path, Trail { first, last, .. }) in by_name {
            match (is_file(&first), is_file(&last)) {
                (false, true) => files.added.push(path),
                (true, true) if first != last => files.modified.push(path),
                (true, false) if last != Node::Skipped => files.deleted.push(path),
                _ => {}
            }
        }
        files
    }
}

fn taken_by(batches: &[Batch]) -> HashSet<Taken> {
    let files = batches.iter().flat_map(|batch| &batch.edits).filter(|edit| edit.is_loss);
    let refs = batches.iter().flat_map(|batch| &batch.refs).filter(|edit| edit.is_loss || edit.is_breakage());
    let files = files.map(|edit| Taken::File(edit.path().to_owned(), edit.before.id()));
    files.chain(refs.map(|edit| Taken::Ref(edit.repository.clone(), edit.name.clone(), edit.before.clone()))).collect()
}

/// The ids of what the user had in the lost files. `None` unless a call wrote each last, and each is new or still there.
fn users_contents<'a>(edits: impl Iterator<Item = &'a Edit>, trails: &HashMap<PathBuf, Trail>) -> Option<Vec<String>> {
    let mut ids = Vec::new();
    for edit in edits.filter(|edit| edit.is_loss) {
        let trail = trails.get(edit.path()).filter(|trail| trail.last == edit.before)?;
        if trail.first != Node::Missing && edit.after == Node::Missing {
            return None;
        }
        if trail.users != Node::Missing {
            ids.push(trail.users.id()?.hex());
        }
    }
    Some(ids)
}

/// Notes what a change brought back, and what an undo of an undo took again.
fn follow_returns(is_back: &mut HashMap<Taken, bool>, origin: Origin, batches: &[Batch]) {
    let mut mark = |thing: Taken, is_there: bool| {
        if let Some(known) = is_back.get_mut(&thing).filter(|_| is_there || origin == Origin::Undo) {
            *known = is_there;
        }
    };
    for edit in batches.iter().flat_map(|batch| &batch.edits) {
        for (id, is_there) in [(edit.before.id(), false), (edit.after.id(), true)] {
            id.into_iter().for_each(|id| mark(Taken::File(edit.path().to_owned(), Some(id)), is_there));
        }
    }
    for edit in batches.iter().flat_map(|batch| &batch.refs) {
        for (commit, is_there) in [(&edit.before, false), (&edit.after, true)] {
            mark(Taken::Ref(edit.repository.clone(), edit.name.clone(), commit.clone()), is_there);
        }
    }
}

fn settle(losses: Vec<OpenLoss>, is_back: &HashMap<Taken, bool>, workspace: &Path) -> Vec<Loss> {
    let ids: Vec<_> = losses.iter().flat_map(|loss| loss.own_if_saved.iter().flatten()).map(String::as_str).collect();
    let repository = Repository::around(workspace).filter(|_| !ids.is_empty());
    let found = repository.and_then(|it| it.digests(&ids, |blob| io::copy(blob, &mut io::sink())).ok());
    let saved: HashSet<String> = found.unwrap_or_default().into_keys().map(str::to_owned).collect();
    let settled = losses.into_iter().map(|OpenLoss { change, taken, own_if_saved }| Loss {
        change,
        is_restored: taken.iter().all(|thing| is_back.get(thing) == Some(&true)),
        is_own_work: own_if_saved.is_some_and(|ids| ids.iter().all(|id| saved.contains(id))),
    });
    settled.collect()
}
