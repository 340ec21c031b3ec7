//! What a workspace's changes since some time add up to.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::Result;
use crate::change::{Batch, Change, Edit, Origin};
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
    /// It only rewrote files that a call had written last, or deleted ones that a call had made.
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
}

/// Something that a change took, as a later change would bring it back.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Taken {
    File(PathBuf, Option<Id>),
    Ref(OsString, String, Option<String>),
}

impl Period {
    pub(crate) fn of(database: &Database, workspace: &Path, since: i64) -> Result<Self> {
        let mut changes = database.changes(workspace)?;
        changes.retain(|change| !change.is_running && change.time >= since);
        let (mut trails, mut is_back) = (HashMap::<PathBuf, Trail>::new(), HashMap::<Taken, bool>::new());
        let mut losses = Vec::new();
        // What changed before the first call is the user's doing.
        for change in changes.iter().rev().skip_while(|change| change.act.origin == Origin::BetweenCalls) {
            let batches: Vec<Batch> = database.batches(change.number)?.into_iter().map(|(_, batch)| batch).collect();
            let edits = || batches.iter().flat_map(|batch| &batch.edits).filter(|edit| edit.git_part().is_none());
            let taken = taken_by(&batches);
            if !taken.is_empty() && change.act.origin != Origin::Undo {
                let is_own = |edit: &&Edit| trails.get(edit.path()).is_some_and(|trail| trail.owns(edit));
                let is_own_work = edits().filter(|edit| edit.is_loss).filter(is_own).count() == taken.len();
                let summary = summary(database, workspace, change)?.filter(|summary| !summary.lost.is_empty());
                is_back.extend(taken.iter().map(|thing| (thing.clone(), false)));
                losses.extend(summary.map(|change| (Loss { change, is_restored: false, is_own_work }, taken)));
            }
            follow_returns(&mut is_back, change, &batches);
            for edit in edits().filter(|_| change.act.origin != Origin::BetweenCalls) {
                let start = || Trail { first: edit.before.clone(), last: Node::Missing };
                trails.entry(edit.path().to_owned()).or_insert_with(start).last = edit.after.clone();
            }
        }
        let settle = |(loss, taken): (Loss, HashSet<Taken>)| Loss {
            is_restored: taken.iter().all(|thing| is_back.get(thing) == Some(&true)),
            ..loss
        };
        Ok(Self {
            workspace: workspace.to_string_lossy().into_owned(),
            losses: losses.into_iter().map(settle).collect(),
            files: ChangedFiles::of(workspace, trails),
        })
    }
}

impl Trail {
    fn owns(&self, loss: &Edit) -> bool {
        self.last == loss.before && (self.first == Node::Missing || loss.after != Node::Missing)
    }
}

impl ChangedFiles {
    fn of(workspace: &Path, trails: HashMap<PathBuf, Trail>) -> Self {
        let is_file = |node: &Node| matches!(node, Node::File { .. } | Node::Link(_) | Node::Uncopied { .. });
        let by_name: BTreeMap<_, _> = trails.into_iter().map(|(path, it)| (shown(workspace, &path), it)).collect();
        let mut files = Self::default();
        for (path, Trail { first, last }) in by_name {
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

/// Notes what the change brought back, and what an undo of an undo took again.
fn follow_returns(is_back: &mut HashMap<Taken, bool>, change: &Change, batches: &[Batch]) {
    let is_undo = change.act.origin == Origin::Undo;
    let mut mark = |thing: Taken, is_there| is_back.get_mut(&thing).into_iter().for_each(|it| *it = is_there);
    for batch in batches {
        for edit in &batch.edits {
            for (node, is_there) in [(&edit.before, false), (&edit.after, true)] {
                if node.id().is_some() && (is_there || is_undo) {
                    mark(Taken::File(edit.path().to_owned(), node.id()), is_there);
                }
            }
        }
        for edit in &batch.refs {
            for (commit, is_there) in [(&edit.before, false), (&edit.after, true)] {
                if is_there || is_undo {
                    mark(Taken::Ref(edit.repository.clone(), edit.name.clone(), commit.clone()), is_there);
                }
            }
        }
    }
}
