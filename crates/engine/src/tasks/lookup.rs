//! Which task governs a workspace. The store is asked every time, so all processes agree without a restart.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use warrant_authority::task::{Authority, GuardRules, Rejection, Transition};
use warrant_policy::Scope;
use warrant_snapshots::Snapshots;
use warrant_store::{Error, Store, TaskKey};

use super::folder::governing;
use super::notes::{Note, Notes, WorkspaceTasks};
use super::spelling::settle;
use super::task::{Task, TaskOrigin, resolved};

// It is safe to tell the agent of these: without an authority it has no shell to run them in.
const RESTORE_OR_GIVE_UP: &str =
    "The user can restore the store from a backup, or give the task up with `dsh-warrant task close`";
const MEND: &str = "The user can run `dsh-warrant doctor`, which says how to mend the store or give the task up";

/// What this process's providers have given. It applies to every workspace.
#[derive(Debug)]
pub(super) enum Provided {
    Nothing,
    Awaited,
    Failed(String),
    Admitted(Box<Authority>),
}

#[derive(Debug)]
pub enum TaskLookup {
    NoTask,
    /// There is a task, or may be one, but no authority to act on. With the cause.
    Unauthorised(String),
    Governed(TaskKey, Box<Task>),
}

/// What one process keeps about tasks. The maps are keyed by the workspace's resolved path.
#[derive(Debug)]
pub(super) struct GovernanceState {
    pub store: Store,
    pub provided: Provided,
    /// `None` while the guard row is off.
    pub guard: Option<GuardRules>,
    /// The newest refusal in each workspace that has no task to keep it.
    pub refusals: HashMap<String, Transition>,
    /// `None` while they are off.
    pub snapshots: Option<Arc<Snapshots>>,
    notes: Notes,
    /// The note of each workspace's task when it was last looked up, in case the whole DSH home is deleted.
    noted: HashMap<String, Note>,
    /// Each workspace's newest scope is cached, as compiling its globs takes longer than all the rest of a decision.
    scopes: HashMap<(String, String), (Authority, Arc<Scope>)>,
}

impl GovernanceState {
    pub fn new(store: Store) -> Self {
        let (notes, (refusals, noted, scopes)) = (Notes::beside(&store), Default::default());
        notes.add_all_of(&store);
        Self { store, provided: Provided::Nothing, guard: None, refusals, snapshots: None, notes, noted, scopes }
    }

    /// The folder of the task that governs a workspace, or the workspace itself if none does.
    pub fn folder_of(&self, workspace: &str) -> String {
        self.folder_above(&resolved(workspace))
    }

    /// The same, for a path that is resolved already.
    pub fn folder_above(&self, workspace: &str) -> String {
        let is_given = |id: &str| matches!(&self.provided, Provided::Admitted(authority) if authority.has_id(id));
        governing(&self.store, workspace, |folder| self.notes_of(folder), is_given).unwrap_or_else(|| workspace.into())
    }

    pub fn scope(&mut self, folder: &str, workspace: &str, authority: &Authority) -> Result<Arc<Scope>, Rejection> {
        let key = (folder.to_owned(), workspace.to_owned());
        if let Some((_, scope)) = self.scopes.get(&key).filter(|(known, _)| known == authority) {
            return Ok(Arc::clone(scope));
        }
        let height = Path::new(workspace).ancestors().take_while(|above| *above != Path::new(folder)).count();
        let scope = Arc::new(authority.scope()?.seen_from_below(height));
        self.scopes.insert(key, (authority.clone(), Arc::clone(&scope)));
        Ok(scope)
    }

    /// Takes the task's own folder. A provided authority becomes a stored task when a workspace is first looked up.
    pub fn look_up(&mut self, workspace: &str) -> TaskLookup {
        let authority = match &self.provided {
            Provided::Awaited => return TaskLookup::Unauthorised("its provider has not answered yet".to_owned()),
            Provided::Failed(cause) => return TaskLookup::Unauthorised(format!("its provider failed: {cause}")),
            Provided::Admitted(authority) => Some(&**authority),
            Provided::Nothing => None,
        };
        let notes = self.notes_of(workspace);
        let lookup = match authority {
            Some(authority) => provided_task(&mut self.store, workspace, &notes, authority),
            None => WorkspaceTasks::read(&self.store, workspace, &notes).map(started_task),
        };
        match lookup {
            Ok(TaskLookup::Governed(key, task)) => match self.keep_note(Note::of(workspace, &task), &notes) {
                Ok(()) => TaskLookup::Governed(key, task),
                Err(error) => {
                    TaskLookup::Unauthorised(format!("the task cannot be noted in DSH's home: {error}. {MEND}"))
                }
            },
            Ok(TaskLookup::NoTask) => {
                self.noted.remove(workspace);
                TaskLookup::NoTask
            }
            Ok(lookup) => lookup,
            Err(_) if authority.is_none() && notes.iter().all(|note| note.origin != TaskOrigin::Cli) => {
                TaskLookup::NoTask
            }
            Err(error) => TaskLookup::Unauthorised(format!("the task cannot be read: {error}. {MEND}")),
        }
    }

    /// The same, for a tool call. A task gives no rights while the store cannot be written, since it could not be
    /// stopped.
    pub fn look_up_for_calls(&mut self, workspace: &str) -> TaskLookup {
        let lookup = self.look_up(workspace);
        match lookup.key().map(|_| self.store.check_writable()) {
            Some(Err(error)) => TaskLookup::Unauthorised(format!("the task cannot be written: {error}. {MEND}")),
            Some(Ok(())) | None => lookup,
        }
    }

    fn notes_of(&self, workspace: &str) -> Vec<Note> {
        let notes = self.notes.of(workspace);
        if !notes.is_empty() || self.noted.is_empty() || !self.notes.is_folder_missing() {
            return notes;
        }
        // The notes were deleted. Writing them again lets `task close` end these tasks as usual.
        self.noted.values().for_each(|note| _ = self.notes.add(note));
        self.noted.get(workspace).cloned().into_iter().collect()
    }

    fn keep_note(&mut self, note: Note, notes: &[Note]) -> std::io::Result<()> {
        if !notes.contains(&note) {
            self.notes.add(&note)?;
        }
        self.noted.insert(note.workspace.clone(), note);
        Ok(())
    }
}

impl TaskLookup {
    pub fn key(&self) -> Option<TaskKey> {
        match self {
            Self::Governed(key, _) => Some(*key),
            Self::NoTask | Self::Unauthorised(_) => None,
        }
    }
}

fn started_task(WorkspaceTasks { open, lost }: WorkspaceTasks) -> TaskLookup {
    if let Some(note) = lost.iter().find(|note| note.origin == TaskOrigin::Cli) {
        return lost_task(note);
    }
    let started = open.into_iter().find(|(_, task)| task.origin == TaskOrigin::Cli);
    started.map_or(TaskLookup::NoTask, |(key, task)| TaskLookup::Governed(key, Box::new(task)))
}

fn lost_task(note: &Note) -> TaskLookup {
    TaskLookup::Unauthorised(format!(
        "task {} is open here, but the store that held it was deleted or replaced. {RESTORE_OR_GIVE_UP}",
        note.task_id
    ))
}

fn provided_task(
    store: &mut Store,
    workspace: &str,
    notes: &[Note],
    authority: &Authority,
) -> Result<TaskLookup, Error> {
    if let Some(lookup) = among(WorkspaceTasks::read(store, workspace, notes)?, authority) {
        return Ok(lookup);
    }
    let meant = match settle(authority, workspace) {
        Ok(meant) => meant,
        Err(error) => {
            return Ok(TaskLookup::Unauthorised(format!("the branches to protect cannot be listed: {error}")));
        }
    };
    // Looked up again under the lock, as another process may be doing the same.
    store.write_tasks(workspace, |tasks| match among(WorkspaceTasks::among(tasks, notes)?, authority) {
        Some(lookup) => Ok(lookup),
        None => Task::begin(tasks, authority.clone(), meant, TaskOrigin::Profile)
            .map(|(key, task)| TaskLookup::Governed(key, Box::new(task))),
    })
}

/// `None` if the authority has no task here yet, and none is in its way.
fn among(WorkspaceTasks { open, lost }: WorkspaceTasks, authority: &Authority) -> Option<TaskLookup> {
    // The lost task may have been completed or blocked, and a new one would let the agent work again.
    if let Some(note) = lost.iter().find(|note| note.origin == TaskOrigin::Cli || authority.has_id(&note.task_id)) {
        return Some(lost_task(note));
    }
    let has_its_id = |task: &Task| authority.has_id(&task.authority.task_id);
    // Following either of two tasks would set aside a limit that a person gave.
    if let Some((_, rival)) = open.iter().find(|(_, task)| task.origin == TaskOrigin::Cli && !has_its_id(task)) {
        return Some(TaskLookup::Unauthorised(format!(
            "two tasks claim this workspace: {} from the profile, and {} from the command line. The user can run \
             `dsh-warrant task close`",
            authority.task_id, rival.authority.task_id
        )));
    }
    let (key, task) = open.into_iter().find(|(_, task)| has_its_id(task))?;
    Some(task.objection_to(authority).map_or(TaskLookup::Governed(key, Box::new(task)), TaskLookup::Unauthorised))
}
