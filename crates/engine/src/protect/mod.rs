//! An edit of a protected file. The person approves it for the file as it is when they are asked, so it may be written
//! only while the file is still that version.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::sync::Arc;

use sha2::{Digest, Sha256};
use warrant_authority::exact::{ABSENT, Identity};
use warrant_authority::{AgentCall, Cause, MAX_EDITED_BYTES};
use warrant_policy::{Context, Files, Protection};

use crate::{Answer, Machine, ThisMachine};

/// Whoever holds the user's `protect` setting.
pub trait ProtectedPaths: Debug {
    /// Asked at every call, as the setting can change at any time.
    fn list(&self) -> Option<Arc<Protection>>;

    /// Keeps what the person said of one file. Returns whether it could.
    fn record(&self, answered: &AnsweredEdit) -> bool;
}

#[derive(Debug)]
pub struct AnsweredEdit<'a> {
    pub session: &'a str,
    pub call: &'a AgentCall,
    /// As it was when the person was asked.
    pub file: &'a Identity,
    pub version_now: String,
    pub answer: Answer,
}

#[derive(Debug, Default)]
pub(crate) struct ProtectedEdit {
    /// Each file of the call: its path, its version when the person was asked, and a hash of what it would hold.
    files: Vec<Identity>,
    is_recorded: bool,
}

impl ProtectedEdit {
    pub fn of(call: &AgentCall, context: &Context, disk: &dyn Files) -> Self {
        let edits: BTreeMap<_, _> = call.files.all().iter().map(|it| (it.absolute_path(context), &it.edit)).collect();
        let files = edits.into_iter().map(|(path, edit)| {
            // The version comes first, so that a change while the file is read cannot go unnoticed.
            let version = version_of(&path);
            let result = edit.as_ref().and_then(|edit| edit.apply(disk.text(&path, MAX_EDITED_BYTES).as_deref()));
            // If the result cannot be worked out, the arguments are hashed. With the version, they determine it too.
            let sha256 = result.map_or_else(|| call.digest().sha256, |content| Sha256::digest(content).into());
            Identity { path, fingerprint: hex::encode(sha256), version }
        });
        Self { files: files.collect(), is_recorded: false }
    }

    pub fn record(&mut self, paths: &dyn ProtectedPaths, session: &str, call: &AgentCall, answer: Answer) {
        self.is_recorded = true;
        for file in &self.files {
            let version_now = version_of(&file.path);
            self.is_recorded &= paths.record(&AnsweredEdit { session, call, file, version_now, answer });
        }
    }

    /// Why the approved edit may not be made now. With `path`, only that file is checked: a patch writes its files in
    /// turn, so the earlier ones have changed by then.
    pub fn objection(&self, path: Option<&str>) -> Option<Cause> {
        if !self.files.is_empty() && !self.is_recorded {
            return Some(Cause::ApprovalUnrecorded);
        }
        let named = self.files.iter().find(|file| Some(file.path.as_str()) == path);
        let due = named.map_or(self.files.as_slice(), std::slice::from_ref);
        due.iter().any(|file| version_of(&file.path) != file.version).then_some(Cause::Changed)
    }
}

fn version_of(path: &str) -> String {
    ThisMachine.stamp(path).unwrap_or_else(|| ABSENT.to_owned())
}
