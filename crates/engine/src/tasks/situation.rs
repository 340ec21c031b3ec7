//! Which task governs a workspace. The store is asked every time, so all processes agree without a restart.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use warrant_authority::task::{Authority, GuardRules, Rejection, Transition};
use warrant_policy::Scope;
use warrant_store::{Error, Store, TaskKey};

use super::task::{Origin, Task};

/// What this process's providers have given. It applies to every workspace.
#[derive(Debug)]
pub(super) enum Provided {
    Nothing,
    Awaited,
    Failed(String),
    Admitted(Box<Authority>),
}

#[derive(Debug)]
pub(super) enum Situation {
    Untasked,
    /// There is a task, or may be one, but no authority to act on. With the cause.
    Unauthorised(String),
    Governed(TaskKey, Box<Task>),
}

/// What a process knows. Workspaces are named by their resolved paths.
#[derive(Debug)]
pub(super) struct Knowledge {
    pub store: Store,
    pub provided: Provided,
    /// `None` while the guard row is off.
    pub guard: Option<GuardRules>,
    /// The newest refusal in each workspace that has no task to keep it.
    pub refusals: HashMap<String, Transition>,
    /// The workspaces that had a task when last looked up. A store that breaks does not set them free.
    tasked: HashSet<String>,
    /// Each workspace's newest, as compiling its globs takes longer than all the rest of a decision.
    scopes: HashMap<String, (Authority, Arc<Scope>)>,
}

impl Knowledge {
    pub fn new(store: Store) -> Self {
        let (refusals, tasked, scopes) = Default::default();
        Self { store, provided: Provided::Nothing, guard: None, refusals, tasked, scopes }
    }

    pub fn scope(&mut self, workspace: &str, authority: &Authority) -> Result<Arc<Scope>, Rejection> {
        if let Some((_, scope)) = self.scopes.get(workspace).filter(|(known, _)| known == authority) {
            return Ok(Arc::clone(scope));
        }
        let scope = Arc::new(authority.scope()?);
        self.scopes.insert(workspace.to_owned(), (authority.clone(), Arc::clone(&scope)));
        Ok(scope)
    }

    /// A provided authority becomes a stored task when a workspace is first looked up.
    pub fn situation(&mut self, workspace: &str) -> Situation {
        let found = match &self.provided {
            Provided::Awaited => return Situation::Unauthorised("its provider has not answered yet".to_owned()),
            Provided::Failed(cause) => return Situation::Unauthorised(format!("its provider failed: {cause}")),
            Provided::Admitted(authority) => provided_task(&mut self.store, workspace, authority),
            Provided::Nothing => started_task(&self.store, workspace),
        };
        match found {
            Ok(Situation::Untasked) => {
                self.tasked.remove(workspace);
                Situation::Untasked
            }
            Ok(situation) => {
                self.tasked.insert(workspace.to_owned());
                situation
            }
            Err(_) if matches!(self.provided, Provided::Nothing) && !self.tasked.contains(workspace) => {
                Situation::Untasked
            }
            Err(error) => Situation::Unauthorised(format!("the task cannot be read: {error}")),
        }
    }
}

impl Situation {
    pub fn key(&self) -> Option<TaskKey> {
        match self {
            Self::Governed(key, _) => Some(*key),
            Self::Untasked | Self::Unauthorised(_) => None,
        }
    }
}

fn started_task(store: &Store, workspace: &str) -> Result<Situation, Error> {
    let open = store.read_tasks(workspace, |tasks| tasks.open::<Task>())?;
    let started = open.into_iter().find(|(_, task)| task.origin == Origin::Cli);
    Ok(started.map_or(Situation::Untasked, |(key, task)| Situation::Governed(key, Box::new(task))))
}

fn provided_task(store: &mut Store, workspace: &str, authority: &Authority) -> Result<Situation, Error> {
    if let Some(situation) = among(store.read_tasks(workspace, |tasks| tasks.open())?, authority) {
        return Ok(situation);
    }
    // Looked up again under the lock, as another process may be doing the same.
    store.write_tasks(workspace, |tasks| match among(tasks.open()?, authority) {
        Some(situation) => Ok(situation),
        None => Task::begin(tasks, authority.clone(), Origin::Profile)
            .map(|(key, task)| Situation::Governed(key, Box::new(task))),
    })
}

/// `None` if the authority has no task here yet, and none is in its way.
fn among(open: Vec<(TaskKey, Task)>, authority: &Authority) -> Option<Situation> {
    let has_its_id = |task: &Task| task.authority.task_id == authority.task_id;
    // Following either of two tasks would set aside a limit that a person gave.
    if let Some((_, rival)) = open.iter().find(|(_, task)| task.origin == Origin::Cli && !has_its_id(task)) {
        return Some(Situation::Unauthorised(format!(
            "two tasks claim this workspace: {} from the profile, and {} from the command line. The user can run \
             `dsh-warrant task close`",
            authority.task_id, rival.authority.task_id
        )));
    }
    let (key, task) = open.into_iter().find(|(_, task)| has_its_id(task))?;
    Some(task.objection_to(authority).map_or(Situation::Governed(key, Box::new(task)), Situation::Unauthorised))
}
