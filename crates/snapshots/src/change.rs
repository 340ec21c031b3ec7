//! What the journal holds. The order of the variants and fields is part of the format.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use warrant_workspace::HEAD;

use crate::Place;
use crate::node::Node;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ts_rs::TS)]
#[serde(rename_all = "kebab-case")]
#[ts(rename = "ChangeOrigin")]
pub enum Origin {
    Call,
    Undo,
    /// No call was running, so it was the user, or a job that an agent had left in the background.
    #[default]
    BetweenCalls,
}

/// What makes a change.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Act {
    pub origin: Origin,
    /// A child agent's is that of the session which it works for, and so is its turn.
    pub session: String,
    pub turn: Option<u32>,
    /// For people, with its secrets masked.
    pub command: String,
    /// It is a file tool's call: it changes nothing but its places, and is meant to replace their text.
    pub is_edit: bool,
    /// What it is seen to change.
    pub places: Vec<Place>,
}

#[derive(Clone, Debug)]
pub(crate) struct Change {
    pub number: i64,
    /// Milliseconds since the Unix epoch.
    pub time: i64,
    pub act: Act,
    pub is_running: bool,
}

/// What one scan found that one change had done.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Batch {
    pub edits: Vec<Edit>,
    pub refs: Vec<RefEdit>,
    /// The changes of other sessions that ran at the same time, and may have done it instead.
    pub rivals: Vec<i64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Edit {
    path: OsString,
    pub before: Node,
    pub after: Node,
    /// What was there is now in no file, commit or stash.
    pub is_loss: bool,
}

impl Edit {
    pub fn new(path: PathBuf, before: Node, after: Node) -> Self {
        Self { path: path.into(), before, after, is_loss: false }
    }

    pub fn path(&self) -> &Path {
        Path::new(&self.path)
    }
}

/// A change to one of a repository's [`warrant_workspace::Refs`], or to what it has staged.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct RefEdit {
    pub repository: OsString,
    pub name: String,
    pub before: Option<String>,
    pub after: Option<String>,
    /// It was deleted, or moved to a commit that does not follow from the old one.
    pub is_setback: bool,
    /// No branch, tag or stash has its commits now.
    pub is_loss: bool,
}

impl RefEdit {
    /// Git could read the repository before, and no longer can.
    pub fn is_breakage(&self) -> bool {
        self.name == HEAD && self.after.is_none()
    }
}
