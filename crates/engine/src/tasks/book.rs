//! What only a person does with a workspace's task: start it, review it and close it. No row or tool is given this.

use std::path::Path;

use warrant_authority::task::{Authority, Evidence, State, TaskStage};
use warrant_store::{EvidenceRecord, Problem, Store, TaskKey, Tasks};

use super::folder::{governing, project_root};
use super::moves::name_paths;
use super::notes::{Note, Notes, WorkspaceTasks};
use super::spelling::settle;
use super::task::{Task, TaskOrigin, record_of, resolved};
use crate::ManifestError;

#[derive(Debug, thiserror::Error)]
pub enum TaskError {
    #[error("task {0} is open in this workspace; close it first, with `dsh-warrant task close`")]
    AlreadyOpen(String),
    #[error(
        "task {0} is open in this workspace, but the store that held it was deleted or replaced; restore the store \
         from a backup, or give the task up with `dsh-warrant task close`"
    )]
    Lost(String),
    #[error("the task's note in DSH's home cannot be changed: {0}")]
    Note(#[from] std::io::Error),
    #[error("no task is open in {0}")]
    NoTask(String),
    #[error("the task is not in review: it is {}. Next: {}", .0, .0.next_step(*.1))]
    NotInReview(TaskStage, State),
    #[error("the task has not been accepted: it is {}. Next: {}", .0, .0.next_step(*.1))]
    NotAccepted(TaskStage, State),
    #[error("{0} has accepted the task already; end it with `dsh-warrant task close`")]
    AlreadyAccepted(String),
    #[error(
        "an earlier release submitted this task, and bound no content; `dsh-warrant task review` binds what it shows"
    )]
    Unbound,
    #[error("the workspace has changed since the task was {since}: {}", name_paths(.paths))]
    Changed { since: &'static str, paths: Vec<String> },
    #[error("since the task was submitted, these were committed with other content: {}", name_paths(.0))]
    Miscommitted(Vec<String>),
    #[error(
        "these commits hold content that the review did not show: {}. Drop them, or squash them into the submitted \
         content",
        name_paths(.0)
    )]
    Unreviewed(Vec<String>),
    #[error("standard input is not what git gives a pre-push hook: `<local ref> <local id> <remote ref> <remote id>`")]
    BadHookInput,
    #[error("the task moved while its files were read; try again")]
    Moved,
    #[error("the {what} must not be blank, or have more than {max} characters")]
    BadText { what: &'static str, max: usize },
    #[error(transparent)]
    Files(#[from] ManifestError),
    #[error(transparent)]
    Store(#[from] warrant_store::Error),
}

#[derive(Debug)]
pub struct TaskBook {
    pub(super) store: Store,
    pub(super) workspace: String,
}

impl TaskBook {
    /// Touches no store yet.
    pub fn new(dsh_home: &Path, workspace: &str) -> Self {
        Self { store: Store::at(dsh_home), workspace: resolved(workspace) }
    }

    /// The book of the task that governs the workspace, wherever above it that was started. If there is none, this one.
    pub fn of_governing_task(self) -> Self {
        Self { workspace: self.governing_folder().unwrap_or(self.workspace.clone()), ..self }
    }

    /// The same, but with no task that of the project's root.
    pub fn of_project(self) -> Self {
        Self { workspace: self.governing_folder().unwrap_or_else(|| project_root(&self.workspace)), ..self }
    }

    /// The book in which to start a task for the project around the workspace. A repository inside a governed folder
    /// is a project of its own.
    pub fn for_new_task(self) -> Self {
        let (root, governed) = (project_root(&self.workspace), self.governing_folder());
        let is_repository = Path::new(&root).join(".git").exists();
        let workspace = governed.filter(|it| !is_repository || Path::new(it).starts_with(&root)).unwrap_or(root);
        Self { workspace, ..self }
    }

    fn governing_folder(&self) -> Option<String> {
        let notes = Notes::beside(&self.store);
        governing(&self.store, &self.workspace, |folder| notes.of(folder), |_| true)
    }

    pub fn workspace(&self) -> &str {
        &self.workspace
    }

    /// Every DSH process sees the task at its next tool call.
    pub fn start(&mut self, authority: Authority) -> Result<Task, TaskError> {
        self.require_none_lost(|note| note.origin == TaskOrigin::Cli || authority.has_id(&note.task_id))?;
        let meant = settle(&authority, &self.workspace).map_err(ManifestError::from)?;
        let task = self.store.write_tasks(&self.workspace, |tasks| {
            let is_in_the_way =
                |task: &Task| task.origin == TaskOrigin::Cli || authority.has_id(&task.authority.task_id);
            if let Some((_, open)) = tasks.open()?.into_iter().find(|(_, task)| is_in_the_way(task)) {
                return Ok(Err(TaskError::AlreadyOpen(open.authority.task_id)));
            }
            Ok(Ok(Task::begin(tasks, authority, meant, TaskOrigin::Cli)?.1))
        })??;
        Notes::beside(&self.store).add(&Note::of(&self.workspace, &task))?;
        Ok(task)
    }

    /// The open task that a person started; failing that, the one that a profile worked on last.
    pub fn status(&self) -> Result<Option<Task>, TaskError> {
        let task = self.store.read_tasks(&self.workspace, current)?.map(|(_, task)| task);
        self.require_none_lost(|note| outranks(note, task.as_ref()))?;
        Ok(task)
    }

    /// The evidence of that task, or else of the one closed last. Oldest first.
    pub fn log(&self) -> Result<Vec<EvidenceRecord>, TaskError> {
        Ok(self.store.read_tasks(&self.workspace, |tasks| {
            let key = current(tasks)?.map(|(key, _)| key).or(tasks.latest()?);
            key.map_or(Ok(Vec::new()), |key| tasks.evidence(Some(key)))
        })?)
    }

    /// Ends that task in whatever state, and returns it. One that a profile still gives begins afresh.
    pub fn close(&mut self) -> Result<Option<Task>, TaskError> {
        if self.status()?.is_none() {
            return Ok(None);
        }
        let closed = self.store.write_tasks(&self.workspace, |tasks| {
            let Some((key, task)) = current(tasks)? else { return Ok(None) };
            tasks.append(Some(key), record_of(&Evidence::Closed, None))?;
            tasks.close(key)?;
            Ok(Some(task))
        })?;
        closed.iter().try_for_each(|task| Notes::beside(&self.store).remove(&Note::of(&self.workspace, task)))?;
        Ok(closed)
    }

    /// The tasks that hold this workspace although the store has lost them, or cannot be read.
    pub fn lost(&self) -> Vec<Note> {
        let notes = Notes::beside(&self.store).of(&self.workspace);
        let Ok(mut found) = WorkspaceTasks::read(&self.store, &self.workspace, &notes) else { return notes };
        let started = found.open.iter().map(|(_, task)| task).find(|task| task.origin == TaskOrigin::Cli);
        found.lost.retain(|note| outranks(note, started));
        found.lost
    }

    /// Ends those, and returns them. One is open again if the store that holds it comes back.
    pub fn give_up_lost(&self) -> Result<Vec<Note>, TaskError> {
        let lost = self.lost();
        lost.iter().try_for_each(|note| Notes::beside(&self.store).remove(note))?;
        Ok(lost)
    }

    fn require_none_lost(&self, matters: impl Fn(&Note) -> bool) -> Result<(), TaskError> {
        let notes = Notes::beside(&self.store);
        notes.add_all_of(&self.store);
        let noted = notes.of(&self.workspace);
        if noted.is_empty() {
            return Ok(());
        }
        let lost = WorkspaceTasks::read(&self.store, &self.workspace, &noted)?.lost;
        lost.into_iter().find(matters).map_or(Ok(()), |note| Err(TaskError::Lost(note.task_id)))
    }

    pub(super) fn open_task(&self) -> Result<(TaskKey, Task), TaskError> {
        self.status()?;
        self.store.read_tasks(&self.workspace, current)?.ok_or_else(|| TaskError::NoTask(self.workspace.clone()))
    }

    /// Replaces `before` with `after`, and adds the evidence. Fails if the task is no longer as it was read.
    pub(super) fn replace(
        &mut self,
        (key, before): &(TaskKey, Task),
        after: Task,
        evidence: &Evidence,
        submission: Option<&[u8]>,
    ) -> Result<Task, TaskError> {
        self.store.write_tasks(&self.workspace, |tasks| {
            let is_as_read =
                |(open, now): &(TaskKey, Task)| open == key && now.state == before.state && now.review == before.review;
            if !tasks.open()?.iter().any(is_as_read) {
                return Ok(Err(TaskError::Moved));
            }
            submission.map(|bytes| tasks.keep_submission(*key, bytes)).transpose()?;
            tasks.update(*key, &after)?;
            tasks.append(Some(*key), record_of(evidence, None))?;
            Ok(Ok(after))
        })?
    }
}

/// The open tasks that the store holds, each with its folder, in the order of those.
pub fn list_tasks(dsh_home: &Path) -> Result<Vec<(String, Task)>, TaskError> {
    let mut tasks = Store::at(dsh_home).open_tasks::<Task>()?;
    tasks.sort_by(|(one, _), (other, _)| one.cmp(other));
    Ok(tasks)
}

/// Whether a lost task matters more than the open one. A task that a person started comes before a profile's.
fn outranks(lost: &Note, open: Option<&Task>) -> bool {
    lost.origin == TaskOrigin::Cli || open.is_none_or(|task| task.origin != TaskOrigin::Cli)
}

fn current(tasks: &Tasks) -> Result<Option<(TaskKey, Task)>, Problem> {
    Ok(tasks.open::<Task>()?.into_iter().min_by_key(|(_, task)| task.origin != TaskOrigin::Cli))
}
