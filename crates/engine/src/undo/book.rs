//! What `dsh-warrant undo` does with one workspace's changes.

use std::path::{Path, PathBuf};

use serde::Serialize;
use warrant_authority::Cause;
use warrant_snapshots::{Error, History, Plan, Request, Snapshots, Undone};
use warrant_store::Store;

use crate::audit::{Outcome, RecordDraft};
use crate::workspace::manifest::{FileDiff, NoDiff};
use crate::{Machine, ThisMachine};

#[derive(Debug, Serialize, ts_rs::TS)]
pub struct UndoPreview {
    pub plan: Plan,
    /// From now to afterwards, for each of the plan's files in turn. Empty unless it was asked for.
    pub diffs: Vec<FileDiff>,
}

#[derive(Debug)]
pub struct UndoBook {
    snapshots: Snapshots,
    store: Store,
    /// The workspace, or a folder in it. It need not exist.
    folder: PathBuf,
}

impl UndoBook {
    pub fn new(home: &Path, dsh_home: &Path, folder: &Path) -> Self {
        Self {
            snapshots: super::snapshots_in(home, dsh_home, None),
            store: Store::at(dsh_home),
            folder: folder.to_owned(),
        }
    }

    /// `None` if the folder has no snapshots.
    pub fn history(&self, limit: usize) -> Result<Option<History>, Error> {
        match self.snapshots.history(&self.folder, i64::MIN, limit) {
            Err(Error::UnknownWorkspace(_)) => Ok(None),
            history => history.map(Some),
        }
    }

    pub fn preview(&self, request: &Request, with_diffs: bool) -> Result<UndoPreview, Error> {
        let plan = self.snapshots.plan(&self.folder, request, with_diffs)?;
        let diffs = plan.files.iter().filter(|_| with_diffs).map(|file| match &file.texts {
            Some([now, afterwards]) => FileDiff::between(now, afterwards),
            None => FileDiff::NoDiff(if file.path.ends_with('/') { NoDiff::Unavailable } else { NoDiff::TooLarge }),
        });
        Ok(UndoPreview { diffs: diffs.collect(), plan })
    }

    /// `command` is the command line, for the records. A store that cannot be written does not keep work from coming
    /// back: the snapshots record the undo too.
    pub fn undo(&mut self, request: &Request, digest: &str, command: &str) -> Result<Undone, Error> {
        let plan = self.snapshots.plan(&self.folder, request, false)?;
        let undone = self.snapshots.undo(&self.folder, request, digest, command)?;
        let paths = plan.files.into_iter().map(|file| file.path).chain(plan.refs).collect();
        let draft = RecordDraft::of_undo(&plan.workspace, command).about_paths(paths, undone.number);
        _ = self.store.append(draft.decided(Outcome::Undone, Cause::Undone, ThisMachine.now()));
        Ok(undone)
    }
}
