//! What a reviewer is shown of a task.

use std::path::{MAIN_SEPARATOR, Path};

use warrant_authority::task::{Evidence, Review, State};
use warrant_policy::{Context, Host, is_credential_name};
use warrant_secrets::{Known, private_keys_in};
use warrant_snapshots::Origin;
use warrant_store::{EvidenceRecord, Filter, Record, TaskKey};

use super::task::resolved;
use super::{Task, TaskBook, TaskError};
use crate::audit::Outcome;
use crate::secrets::known_now;
use crate::undo::snapshots_in;
use crate::workspace::manifest::Recollection;
use crate::{CommitChange, FileChange, FileDiff, Machine, Manifest, MovedRef, NoDiff, ThisMachine};

#[derive(Debug)]
pub struct ReviewReport {
    pub task: Task,
    /// From the first RUN to the submission, or outside review to now.
    pub files: Vec<FileChange>,
    /// Over the same time, oldest first.
    pub commits: Vec<CommitChange>,
    /// The protected refs that have moved since RUN.
    pub moved_refs: Vec<MovedRef>,
    /// While there are any, the task cannot be accepted.
    pub changed_since: Vec<String>,
    /// Committed since RUN, with other content than the workspace has.
    pub miscommitted: Vec<String>,
    /// Committed since the submission, and no part of it. While there are any, the task cannot be accepted.
    pub unreviewed: Vec<String>,
    /// The calls in this workspace that were denied or rejected since the task began.
    pub denials: Vec<Record>,
    pub evidence: Vec<EvidenceRecord>,
}

impl TaskBook {
    /// Writes nothing, with one exception: if an earlier release submitted the task without recording its files, the
    /// files that this shows become its submission.
    pub fn review(&mut self, host: &'static Host) -> Result<ReviewReport, TaskError> {
        let (key, task) = self.open_task()?;
        let baseline = self.store.read_tasks(&self.workspace, |tasks| tasks.baseline(key))?;
        let outcomes = [Outcome::Denied, Outcome::Rejected].map(|outcome| outcome.into_str().to_owned()).to_vec();
        let mut denials =
            self.store.records(&Filter { since: Some(task.started_at), outcomes, ..Filter::default() })?;
        // The audit spells a workspace as its session did, which may be through a link.
        denials.retain(|record| Path::new(&resolved(&record.entry.workspace)).starts_with(&self.workspace));
        let (files, commits, moved_refs, changed_since, miscommitted, unreviewed, evidence) = Default::default();
        let mut report = ReviewReport {
            task,
            files,
            commits,
            moved_refs,
            changed_since,
            miscommitted,
            unreviewed,
            denials,
            evidence,
        };
        if let Some(baseline) = baseline {
            self.compare(key, &Manifest::from_bytes(&baseline)?, &mut report)?;
        }
        self.keep_secrets_out(&mut report, host);
        report.evidence = self.store.read_tasks(&self.workspace, |tasks| tasks.evidence(Some(key)))?;
        Ok(report)
    }

    fn compare(&mut self, key: TaskKey, baseline: &Manifest, report: &mut ReviewReport) -> Result<(), TaskError> {
        let submitted = report.task.review.submission.as_ref().map(|_| self.submitted(key)).transpose()?;
        let now = submitted.as_ref().unwrap_or(baseline).retake(&self.workspace)?;
        let scope = report.task.authority.scope().ok();
        let allows = |path: &str| scope.as_ref().is_some_and(|scope| scope.allows(path));

        let shown = submitted.as_ref().unwrap_or(&now);
        let recollection = self.recollect(baseline, &baseline.differences(shown), report.task.started_at);
        report.files = baseline.changes(shown, &self.workspace, allows, &recollection)?;
        report.commits = baseline.commits(shown, &now, &self.workspace, allows)?;
        report.moved_refs = baseline.moved_refs(&now, &self.workspace)?;
        report.miscommitted = baseline.miscommitted(&now, &self.workspace)?;
        match submitted {
            Some(submitted) => {
                report.changed_since = submitted.differences(&now);
                report.unreviewed = baseline.unreviewed(&submitted, &now, &self.workspace, &[])?;
            }
            None if report.task.state == State::ReviewPending => report.task = self.bind(key, &report.task, &now)?,
            None => {}
        }
        Ok(())
    }

    fn keep_secrets_out(&self, report: &mut ReviewReport, host: &'static Host) {
        let home = std::env::home_dir().unwrap_or_default();
        let mut context = Context::new(host, &self.workspace, home.to_string_lossy());
        context.dsh_home = self.store.dsh_home().map(|folder| folder.to_string_lossy().into_owned());
        let known = known_now(&context, &ThisMachine::environment());
        for commit in &mut report.commits {
            let keys = Known::new(private_keys_in(&commit.id, &commit.message));
            commit.message = keys.mask(&known.mask(&commit.message)).into_owned();
        }
        for file in report.files.iter_mut().chain(report.commits.iter_mut().flat_map(|commit| &mut commit.files)) {
            let FileDiff::Diff(hunks) = &file.diff else { continue };
            let is_credential = is_credential_name(file.path.rsplit('/').next().unwrap_or_default(), false);
            file.diff = if is_credential && !hunks.is_empty() {
                FileDiff::NoDiff(NoDiff::Credential)
            } else {
                let lines: Vec<_> = hunks.lines().filter_map(|line| line.get(1..)).collect();
                let keys = Known::new(private_keys_in(&file.path, &lines.join("\n")));
                FileDiff::Diff(keys.mask(&known.mask(hunks)).into_owned())
            };
        }
    }

    /// Without snapshots it is empty, and the review shows what git knows.
    fn recollect(&self, baseline: &Manifest, paths: &[String], since: i64) -> Recollection {
        let (mut found, workspace) = (Recollection::default(), Path::new(&self.workspace));
        let Some((home, dsh_home)) = std::env::home_dir().zip(self.store.dsh_home()) else { return found };
        let snapshots = snapshots_in(&home, dsh_home, None);
        let Ok(history) = snapshots.history(workspace, since, usize::MAX) else { return found };
        for change in history.changes.into_iter().filter(|change| change.origin == Origin::Call) {
            found
                .lost_by
                .extend(change.lost.into_iter().map(|path| (path.replace(MAIN_SEPARATOR, "/"), change.number)));
        }
        let places: Vec<_> = paths.iter().map(|path| workspace.join(path)).collect();
        _ = snapshots.versions(workspace, &places, |index, bytes| {
            found.at_run.extend(paths.get(index).filter(|path| baseline.held(path, &bytes)).cloned().zip(Some(bytes)));
        });
        found
    }

    fn bind(&mut self, key: TaskKey, task: &Task, shown: &Manifest) -> Result<Task, TaskError> {
        let fingerprint = shown.digest()?;
        let review = Review::submitted(fingerprint.clone(), &task.authority, ThisMachine.now());
        let bound = Task { review, ..task.clone() };
        self.replace(&(key, task.clone()), bound, &Evidence::Bound { fingerprint }, Some(&shown.to_bytes()?))
    }
}
