//! Whose a change is: that of an agent's call, or one that was made while no call ran.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use bstr::ByteSlice;
use warrant_workspace::git::Repository;
use warrant_workspace::read_regular;

use crate::change::{Batch, Origin};
use crate::database::Database;
use crate::node::{Id, Node, now_ms};
use crate::room::Room;
use crate::snapshots::resolved;
use crate::{Error, Result, Snapshots};

/// How long the host's event loop may wait for the lock, or for git.
const PATIENCE: Duration = Duration::from_millis(500);

/// Who changed what. Refs go by their full names, in whichever repository.
#[derive(Debug, Default)]
pub struct Authors {
    /// By the path or the ref, whether only others than the agent changed it.
    by_others: HashMap<OsString, bool>,
}

impl Authors {
    /// False too if no change of it is on record.
    pub fn is_by_others(&self, path_or_ref: impl AsRef<Path>) -> bool {
        let name: PathBuf = path_or_ref.as_ref().components().collect();
        self.by_others.get(name.as_os_str()) == Some(&true)
    }

    fn note(&mut self, path_or_ref: &Path, is_by_others: bool) {
        *self.by_others.entry(path_or_ref.components().collect::<PathBuf>().into()).or_insert(true) &= is_by_others;
    }
}

/// A way to take a change back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reversal {
    Delete,
    /// Git puts back what was committed.
    Discard,
}

/// What became of one path.
struct Course {
    first: Node,
    last: Node,
    is_by_calls: bool,
}

impl Snapshots {
    /// Takes a snapshot, so that each later change is on record. Returns its time.
    pub fn watch(&self, folder: &Path) -> Result<i64> {
        let folder = &resolved(folder);
        self.record(folder, |recorder| {
            Room::new(&recorder.database, recorder.limits, folder)?.tidy()?;
            recorder.catch_up(None).map(|()| now_ms())
        })
    }

    /// Reads the logs of `folder` and of the workspaces in it, from the time `since` on. What was found between calls
    /// from the time `doubt` on is taken for the agent's too.
    pub fn authors(&self, folder: &Path, since: i64, doubt: Option<i64>) -> Result<Authors> {
        let folder = &resolved(folder);
        self.record(folder, |recorder| {
            recorder.catch_up(None)?;
            let (database, mut authors) = (&recorder.database, Authors::default());
            for (workspace,) in database.rows::<(Vec<u8>,)>("SELECT path FROM workspaces", [])? {
                let workspace = workspace.to_path_lossy();
                if !workspace.starts_with(folder) {
                    continue;
                }
                for (origin, time, batch) in log(database, &workspace, since)? {
                    let is_by_others = origin != Origin::Call && doubt.is_none_or(|doubt| time < doubt);
                    let paths = batch.edits.iter().map(|edit| edit.path());
                    let refs = batch.refs.iter().map(|edit| Path::new(&edit.name));
                    paths.chain(refs).for_each(|name| authors.note(name, is_by_others));
                }
            }
            Ok(authors)
        })
    }

    /// Whether these would take away nothing but what calls have done since the time `since`. It takes no snapshot.
    pub fn reverses_only_calls(&self, workspace: &Path, since: i64, reversals: &[(PathBuf, Reversal)]) -> Result<bool> {
        let workspace = &resolved(workspace);
        let database = Database::open_read_only_within(&self.options.folder, PATIENCE)?;
        let mut courses = HashMap::<PathBuf, Course>::new();
        for (origin, _, batch) in log(&database, workspace, since)? {
            for edit in batch.edits {
                let start = || Course { first: edit.before.clone(), last: Node::Missing, is_by_calls: true };
                let course = courses.entry(edit.path().to_owned()).or_insert_with(start);
                (course.last, course.is_by_calls) = (edit.after, course.is_by_calls && origin == Origin::Call);
            }
        }
        drop(database);
        let own = |path: &Path| courses.get(path).filter(|it| it.is_by_calls && is_still(path, &it.last));

        let mut pending = reversals.to_vec();
        while let Some((path, reversal)) = pending.pop() {
            match own(&path) {
                Some(Course { first: Node::Missing, last: Node::Folder { .. }, .. }) => {
                    for entry in fs::read_dir(&path)? {
                        let path = entry?.path();
                        // No snapshot looks at a cache.
                        let mut names = path.strip_prefix(workspace).into_iter().flatten();
                        let is_cache = names.any(|name| (self.options.is_cache)(&name.to_string_lossy()));
                        let is_seen = courses.get(&path).is_some_and(|it| it.last != Node::Skipped);
                        pending.extend((is_seen || !is_cache).then_some((path, reversal)));
                    }
                }
                Some(Course { first: Node::Missing, .. }) => {}
                Some(Course { first: Node::File { id, .. }, .. })
                    if reversal == Reversal::Discard && is_committed(&path, *id) => {}
                _ => return Ok(false),
            }
        }
        Ok(true)
    }
}

/// Oldest first. Fails if a part of it has expired.
fn log(database: &Database, workspace: &Path, since: i64) -> Result<Vec<(Origin, i64, Batch)>> {
    if database.last_expired(workspace)?.1 > since {
        return Err(Error::PartlyExpired);
    }
    let mut log = Vec::new();
    for change in database.changes(workspace)?.into_iter().filter(|change| change.time > since) {
        let batches = database.batches(change.number)?.into_iter();
        log.extend(batches.map(|(place, batch)| (place, (change.act.origin, change.time, batch))));
    }
    log.sort_by_key(|(place, _)| *place);
    Ok(log.into_iter().map(|(_, entry)| entry).collect())
}

/// The user may have changed it since the last snapshot.
fn is_still(path: &Path, node: &Node) -> bool {
    let kind = fs::symlink_metadata(path).ok().map(|found| found.file_type());
    match node {
        Node::Missing => kind.is_none(),
        Node::Folder { .. } => kind.is_some_and(|kind| kind.is_dir()),
        Node::Link(target) => fs::read_link(path).is_ok_and(|now| now == *target),
        Node::File { id, size, .. } => read_regular(path, *size as usize).is_some_and(|now| Id::of(&now) == *id),
        Node::Uncopied { .. } | Node::TooLarge | Node::Skipped => false,
    }
}

/// Whether `HEAD` has this content at the path. It may have been checked out with CRLF.
fn is_committed(path: &Path, content: Id) -> bool {
    let Some(root) = Repository::around(path).map(|repository| repository.root().to_owned()) else { return false };
    let Some(relative) = path.strip_prefix(&root).ok().and_then(Path::to_str).filter(|it| !it.contains('\n')) else {
        return false;
    };
    let holds = |blob: &mut dyn Read| {
        let mut bytes = Vec::new();
        blob.read_to_end(&mut bytes)?;
        Ok([Id::of(&bytes), Id::of(&bytes.replace("\n", "\r\n"))].contains(&content))
    };
    let name = format!("HEAD:{}", relative.replace(std::path::MAIN_SEPARATOR, "/"));
    let found = Repository::at(&root, &root).within(PATIENCE).digests(&[&name], holds);
    found.is_ok_and(|found| found.into_values().any(|is_held| is_held))
}
