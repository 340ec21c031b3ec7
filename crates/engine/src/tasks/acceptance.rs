//! A reviewer's verdict on the content that a task submitted, and whether that still stands.

use warrant_authority::task::{Acceptance, Evidence, Review, State};
use warrant_store::TaskKey;

use super::{Task, TaskBook, TaskError};
use crate::workspace::manifest::PushedRef;
use crate::{Machine, Manifest, ThisMachine};

const MAX_NAME_CHARS: usize = 200;
const MAX_REASON_CHARS: usize = 4000;

impl TaskBook {
    /// Approves what was submitted, if the workspace still holds exactly that. The task stays frozen.
    pub fn accept(&mut self, by: &str) -> Result<Task, TaskError> {
        let by = stated(by, "name", MAX_NAME_CHARS)?.to_owned();
        let open @ (key, task) = &self.awaiting_verdict()?;
        let fingerprint = task.review.submission.as_ref().ok_or(TaskError::Unbound)?.fingerprint.clone();
        self.require_unchanged(*key, "submitted", &[])?;

        let acceptance = Some(Acceptance { by: by.clone(), time: ThisMachine.now() });
        let accepted = Task { review: Review { acceptance, ..task.review.clone() }, ..task.clone() };
        self.replace(open, accepted, &Evidence::Accepted { by, fingerprint }, None)
    }

    /// Admits the task again. It keeps its first baseline, so the next review shows the whole change.
    pub fn send_back(&mut self, reason: &str) -> Result<Task, TaskError> {
        let reason = stated(reason, "reason", MAX_REASON_CHARS)?;
        let open @ (_, task) = &self.awaiting_verdict()?;
        let returned = Task { state: State::TaskAdmitted, review: Review::returned(reason), ..task.clone() };
        self.replace(open, returned, &Evidence::Returned { reason: reason.to_owned() }, None)
    }

    /// Succeeds only while the workspace holds what was accepted. It writes nothing.
    pub fn verify(&self) -> Result<Task, TaskError> {
        self.verify_push("")
    }

    /// The same, for the commits that git names in the input of a pre-push hook. With none, for those up to `HEAD`.
    pub fn verify_push(&self, hook_input: &str) -> Result<Task, TaskError> {
        let lines = hook_input.lines().filter(|line| !line.trim().is_empty());
        let pushed = lines.map(PushedRef::parse).collect::<Option<Vec<_>>>().ok_or(TaskError::BadHookInput)?;
        let (key, task) = self.open_task()?;
        if task.review.acceptance.is_none() {
            return Err(TaskError::NotAccepted(task.stage(), task.state));
        }
        self.require_unchanged(key, "accepted", &pushed)?;
        Ok(task)
    }

    pub(super) fn submitted(&self, key: TaskKey) -> Result<Manifest, TaskError> {
        let stored = self.store.read_tasks(&self.workspace, |tasks| tasks.submission(key))?;
        Ok(Manifest::from_bytes(&stored.unwrap_or_default())?)
    }

    fn awaiting_verdict(&self) -> Result<(TaskKey, Task), TaskError> {
        let (key, task) = self.open_task()?;
        match &task.review.acceptance {
            _ if task.state != State::ReviewPending => Err(TaskError::NotInReview(task.stage(), task.state)),
            Some(acceptance) => Err(TaskError::AlreadyAccepted(acceptance.by.clone())),
            None => Ok((key, task)),
        }
    }

    fn require_unchanged(&self, key: TaskKey, since: &'static str, pushed: &[PushedRef]) -> Result<(), TaskError> {
        let submitted = self.submitted(key)?;
        let now = submitted.retake(&self.workspace)?;
        let paths = submitted.differences(&now);
        if !paths.is_empty() {
            return Err(TaskError::Changed { since, paths });
        }
        // A push sends commits, not the workspace. So a file that was committed with other content, and then restored,
        // fails too.
        let paths = submitted.miscommitted(&now, &self.workspace)?;
        if !paths.is_empty() {
            return Err(TaskError::Miscommitted(paths));
        }
        let baseline = self.store.read_tasks(&self.workspace, |tasks| tasks.baseline(key))?;
        let baseline = Manifest::from_bytes(&baseline.unwrap_or_default())?;
        let files = baseline.unreviewed(&submitted, &now, &self.workspace, pushed)?;
        if files.is_empty() { Ok(()) } else { Err(TaskError::Unreviewed(files)) }
    }
}

fn stated<'a>(text: &'a str, what: &'static str, max: usize) -> Result<&'a str, TaskError> {
    Some(text.trim()).filter(|text| (1..=max).contains(&text.chars().count())).ok_or(TaskError::BadText { what, max })
}
