//! Takes changes back: which ones, what that means for each path and each repository, and the writing.

mod files;
mod git;
mod selection;
mod writing;

use std::fs;
use std::path::{Path, PathBuf};

use serde::Serialize;
use sha2::{Digest, Sha256};

use self::files::{Rewind, Step};
use self::git::RefStep;
pub use self::selection::Selection;
pub(crate) use self::writing::PARTIAL_FILE;
use crate::change::Edit;
use crate::contents::Staged;
use crate::git_folder::part_of;
use crate::history::shown;
use crate::node::Node;
use crate::recorder::Recorder;
use crate::snapshots::resolved;
use crate::{Act, Error, Origin, Result};

const MAX_TEXT_BYTES: u64 = 1 << 20;

#[derive(Clone, Debug)]
pub struct Request {
    pub selection: Selection,
    /// Absolute. With any, only what is or lies under one of them is put back.
    pub paths: Vec<PathBuf>,
    /// Also puts back the files that someone else has changed since.
    pub force: bool,
}

/// What an undo would do. Paths are relative to the workspace where they lie in it.
#[derive(Clone, Debug, Serialize, ts_rs::TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "UndoPlan")]
pub struct Plan {
    pub workspace: String,
    /// The numbers of the changes that it takes back.
    pub changes: Vec<i64>,
    /// A `.git` folder stands for all that is put back in it.
    pub files: Vec<PlannedFile>,
    /// The branches, tags and stashes that it brings back.
    pub refs: Vec<String>,
    pub left: Vec<Left>,
    /// Changes in the same time that no call made, and that deleted files. They are not taken back.
    pub between_calls: Vec<i64>,
    /// Differs if any of this does.
    pub digest: String,
}

#[derive(Clone, Debug, Serialize, ts_rs::TS)]
pub struct PlannedFile {
    pub path: String,
    #[ts(type = "'restore' | 'revert' | 'remove'")]
    pub action: &'static str,
    /// Its bytes now and afterwards, if they were asked for and neither is too large.
    #[serde(skip)]
    pub texts: Option<[Vec<u8>; 2]>,
}

/// A path that is not put back.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, ts_rs::TS)]
#[ts(rename = "LeftFile")]
pub struct Left {
    pub path: String,
    pub why: Hindrance,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ts_rs::TS)]
#[serde(rename_all = "kebab-case")]
pub enum Hindrance {
    /// Someone else has changed it since.
    ChangedSince,
    /// A call of another session ran at the same time, and may be what changed it.
    Shared,
    /// There is no copy of what it was.
    NoCopy,
    /// There is no copy of what it is now, so replacing it could not be undone.
    NotSaved,
    /// A folder that was made, and that holds something which stays.
    NotEmpty,
    /// A file or a link stands where one of its folders was.
    Blocked,
}

#[derive(Clone, Debug, Serialize, ts_rs::TS)]
pub struct Undone {
    /// The number of the undo as a change of its own. Null if it changed no file.
    pub number: Option<i64>,
    /// What became of each branch, tag and stash.
    pub refs: Vec<String>,
    /// Why one could not be brought back.
    pub failures: Vec<String>,
}

struct Prepared {
    plan: Plan,
    steps: Vec<Step>,
    refs: Vec<RefStep>,
}

pub(crate) fn plan(recorder: &mut Recorder, request: &Request, reads_texts: bool) -> Result<Plan> {
    let Prepared { mut plan, steps, .. } = prepare(recorder, request)?;
    if reads_texts {
        let is_small = |node: &Node| !matches!(node, Node::File { size, .. } if *size > MAX_TEXT_BYTES);
        let steps: Vec<_> =
            steps.iter().filter(|it| part_of(&it.path).is_none() && is_small(&it.from) && is_small(&it.to)).collect();
        let staged = stage(recorder, steps.iter().flat_map(|step| [(&step.path, &step.from), (&step.path, &step.to)]))?;
        let bytes_of = |node: &Node| match node {
            Node::File { id, .. } => fs::read(staged.path(*id)).ok(),
            Node::Link(target) => Some(target.as_encoded_bytes().to_vec()),
            other => other.is_restorable().then(Vec::new),
        };
        for step in steps {
            let path = shown(&recorder.workspace, &step.path);
            if let Some(file) =
                plan.files.binary_search_by(|it| it.path.cmp(&path)).ok().and_then(|at| plan.files.get_mut(at))
            {
                file.texts = bytes_of(&step.from).zip(bytes_of(&step.to)).map(Into::into);
            }
        }
    }
    recorder.release().map(|()| plan)
}

/// Every content is checked before the first file is written, and the state before the undo is stored by then.
pub(crate) fn carry_out(recorder: &mut Recorder, request: &Request, agreed: &str, command: &str) -> Result<Undone> {
    let Prepared { plan, steps, refs } = prepare(recorder, request)?;
    if plan.digest != agreed {
        return Err(Error::PlanChanged);
    }
    let staged = stage(recorder, steps.iter().map(|step| (&step.path, &step.to)))?;
    let act = Act { origin: Origin::Undo, command: command.to_owned(), ..Act::default() };
    let running = recorder.database.begin_change(&recorder.workspace, &act)?;
    recorder.database.commit()?;

    let outcomes = writing::write(&steps, &staged).map(|()| refs.iter().map(RefStep::apply).collect::<Vec<_>>());
    drop(staged);
    let finished = recorder.finish(&running).and_then(|change| recorder.database.commit().map(|()| change));
    // The files are what matters. If the end cannot be stored now, the next scan stores it.
    let number = finished.map_or(Some(running.number), |change| change.map(|change| change.number));
    let mut undone = Undone { number, refs: Vec::new(), failures: Vec::new() };
    outcomes?
        .into_iter()
        .for_each(|it| it.map_or_else(|why| undone.failures.push(why), |said| undone.refs.extend(said)));
    Ok(undone)
}

fn prepare(recorder: &mut Recorder, request: &Request) -> Result<Prepared> {
    recorder.catch_up(None)?;
    let selected = request.selection.find(&recorder.database, &recorder.workspace)?;
    let paths: Vec<_> = request.paths.iter().map(|path| with_real_parent(path)).collect();
    let is_wanted = |edit: &Edit| {
        let is_deleted_folder = edit.before.is_folder() && !edit.after.is_folder();
        let bears_on =
            |path: &PathBuf| edit.path().starts_with(path) || is_deleted_folder && path.starts_with(edit.path());
        paths.is_empty() || paths.iter().any(bears_on)
    };
    let mut batches = selected.batches;
    for batch in &mut batches {
        batch.edits.retain(is_wanted);
        batch.refs.retain(|edit| paths.is_empty() || paths.iter().any(|path| git::folder_of(edit).starts_with(path)));
        batch.rivals.retain(|rival| !selected.numbers.contains(rival));
    }
    recorder.cover(batches.iter().flat_map(|batch| &batch.edits).map(|edit| edit.path().to_owned()))?;

    let Recorder { known, workspace, .. } = recorder;
    let mut rewind = Rewind::new(&known.tree, request.force);
    for batch in &batches {
        batch.edits.iter().filter(|edit| edit.git_part().is_none()).for_each(|edit| rewind.take_back(edit, batch));
    }
    let refs = git::rewind(&mut rewind, &batches, &known.repositories, workspace);
    let (steps, left) = rewind.into_steps();

    let mut files: Vec<_> = steps.iter().map(|step| step.shown(workspace)).collect();
    files.sort_by(|one, other| one.path.cmp(&other.path));
    files.dedup_by(|later, earlier| later.path == earlier.path);
    let plan = Plan {
        workspace: workspace.to_string_lossy().into_owned(),
        changes: selected.numbers,
        files,
        refs: refs.iter().filter_map(|step| step.words.clone()).collect(),
        left: left.into_iter().map(|(path, why)| Left { path: shown(workspace, &path), why }).collect(),
        between_calls: selected.between_calls,
        digest: hex::encode(Sha256::digest(format!("{steps:?} {refs:?}"))),
    };
    Ok(Prepared { plan, steps, refs })
}

/// A link that the user names is meant itself.
fn with_real_parent(path: &Path) -> PathBuf {
    path.parent().zip(path.file_name()).map_or_else(|| resolved(path), |(parent, name)| resolved(parent).join(name))
}

/// Fails unless there is a sound copy of each file.
fn stage<'a>(recorder: &Recorder, nodes: impl Iterator<Item = (&'a PathBuf, &'a Node)>) -> Result<Staged> {
    let files: Vec<_> = nodes.filter_map(|(path, node)| Some((path, node.id()?))).collect();
    let staged = recorder.database.stage(&files.iter().map(|(_, id)| *id).collect())?;
    match files.iter().find(|(_, id)| !staged.path(*id).exists()) {
        Some((path, _)) => Err(Error::Damaged((*path).clone())),
        None => Ok(staged),
    }
}
