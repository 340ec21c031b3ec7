//! An edit of a protected file: bound when the person is asked, decided by their answer, and checked before the write.

pub(crate) mod edit;

use std::collections::BTreeMap;
use std::fs;

use serde_json::Value;
use sha2::{Digest, Sha256};
use warrant_authority::exact::{ABSENT, BindingAction, Candidate, Check, Decision, Identity};
use warrant_authority::{Cause, wording};
use warrant_dsh::patch::{Action, Patch};

use crate::SharedApprovals;
use crate::audit::file_of;
use crate::gate::engine::CallReader;
use crate::gate::execution::Execution;
use crate::protect::edit::{Edit, MAX_FILE_BYTES, display_path};
use crate::{Answer, Engine, ExecutionId, Session};

/// One file of a call, as it was put to the person.
#[derive(Debug)]
pub(crate) struct BoundEdit {
    id: String,
    identity: Identity,
    /// The person allowed it, and the store or the log did not take that.
    is_unrecorded: bool,
}

impl Engine {
    /// Gate 1 enforces the `protect` of this service from now on. `None` lifts it.
    pub fn protect_with(&mut self, approvals: Option<SharedApprovals>) {
        self.reader.exact = approvals;
    }

    /// The last word before a file tool writes to `path`, as DSH displays it. Returns the refusal, if there is one.
    #[must_use]
    pub fn before_write(&mut self, id: ExecutionId, path: &str, session: &Session) -> Option<String> {
        let refusal = self.contain(|engine| {
            let cause = engine.reader.objection_to_edits(engine.executions.get(&id)?, Some(path))?;
            let mut execution = engine.executions.remove(&id)?;
            let refusal = engine.deny(&mut execution, session, cause);
            engine.executions.insert(id, execution);
            Some(refusal)
        });
        refusal.unwrap_or_else(|| Some(wording::FAULT_DENIAL.to_owned()))
    }
}

impl CallReader {
    /// Binds each file of a call that edits a protected one.
    pub(crate) fn bind_edits(&self, execution: &mut Execution) {
        let is_protected = execution.reading.assessment.changes_protected_path().is_some();
        let Some(exact) = self.exact.as_ref().filter(|_| is_protected) else { return };
        for identity in self.edits_of(execution) {
            let binding = exact.get().bind(Candidate {
                identity: identity.clone(),
                constraints: Some(vec![format!("session {}", execution.session), format!("call {}", execution.id)]),
                summary: Some(format!("{} {}", execution.call.tool(), identity.path)),
            });
            execution.bound_edits.push(BoundEdit { id: binding.id(), identity, is_unrecorded: false });
        }
    }

    pub(crate) fn decide_edits(&self, execution: &mut Execution, answer: Answer) {
        let Some(mut exact) = self.exact.as_ref().map(SharedApprovals::get) else { return };
        let (action, who) = match answer {
            Answer::Allowed => (BindingAction::Approve(&Value::Null), "person"),
            Answer::Rejected => (BindingAction::Deny, "person"),
            Answer::Cancelled | Answer::Unavailable | Answer::TimedOut => (BindingAction::Deny, "nobody"),
        };
        for edit in &mut execution.bound_edits {
            // No event tells of a change that an editor or a shell made while the card waited.
            exact.invalidate(edit.identity.path.clone(), version_of(&edit.identity.path));
            let decided = exact.decide(&edit.id, action, who);
            edit.is_unrecorded = decided.is_none_or(|binding| binding.decision == Decision::Pending);
        }
    }

    /// Why the bound edits may not be made now. `path` narrows that to one, as a patch writes its files in turn.
    pub(crate) fn objection_to_edits(&self, execution: &Execution, path: Option<&str>) -> Option<Cause> {
        let is_bound = |path: &&str| execution.bound_edits.iter().any(|edit| edit.identity.path == *path);
        let only = path.filter(is_bound);
        let mut due = execution.bound_edits.iter().filter(|edit| only.is_none_or(|path| edit.identity.path == path));
        let refused = due.find(|edit| {
            let now = Identity { version: version_of(&edit.identity.path), ..edit.identity.clone() };
            let check = self.exact.as_ref().map(|exact| exact.get().check(&now));
            edit.is_unrecorded || check != Some(Check::Approved(edit.id.clone()))
        })?;
        Some(if refused.is_unrecorded { Cause::ApprovalUnrecorded } else { Cause::Changed })
    }

    /// Where the result cannot be worked out, the arguments stand for it: with the version, they fix it as well.
    fn edits_of(&self, Execution { call, reading, .. }: &Execution) -> Vec<Identity> {
        let identify = |path: String, result: &dyn Fn(&str) -> Option<String>| {
            // The version comes first, so that a change while the file is read cannot go unnoticed.
            let version = version_of(&path);
            let sha256 = result(&path).map_or(call.digest().sha256, |content| Sha256::digest(content).into());
            Identity { path, fingerprint: hex::encode(sha256), version }
        };
        if let Some(path) = file_of(call) {
            let result = |path: &str| Edit::of(call)?.apply(self.machine.text(path, MAX_FILE_BYTES).as_deref());
            return vec![identify(display_path(path, &reading.context), &result)];
        }
        let patch = Patch::parse(call.text("input").filter(|_| call.tool() == "apply_patch").unwrap_or_default());
        let mut contents = BTreeMap::new();
        for operation in &patch.operations {
            let content = if let Action::Add { content } = &operation.action { Some(content) } else { None };
            contents.insert(display_path(operation.path, &reading.context), content);
            contents.extend(operation.move_to().map(|path| (display_path(path, &reading.context), None)));
        }
        contents.into_iter().map(|(path, content)| identify(path, &|_| content.cloned())).collect()
    }
}

/// Spelled as DSH spells it, so that an `fs/observed` event for an unchanged file invalidates nothing.
fn version_of(path: &str) -> String {
    let Ok(metadata) = fs::metadata(path) else { return ABSENT.to_owned() };
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        let nanoseconds = |seconds, fraction| i128::from(seconds) * 1_000_000_000 + i128::from(fraction);
        let modified = nanoseconds(metadata.mtime(), metadata.mtime_nsec());
        let changed = nanoseconds(metadata.ctime(), metadata.ctime_nsec());
        format!("{}:{}:{}:{modified}:{changed}", metadata.dev(), metadata.ino(), metadata.len())
    }
    #[cfg(not(unix))]
    format!("{}:{:?}", metadata.len(), metadata.modified().ok())
}
