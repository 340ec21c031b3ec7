//! What only a person does with a workspace's task: start it and close it. No row or tool is given this.

use std::path::Path;

use warrant_authority::task::{Authority, Evidence};
use warrant_store::{EvidenceRecord, Problem, Store, TaskKey, Tasks};

use super::task::{Origin, Task, record_of, resolved};

#[derive(Debug, thiserror::Error)]
pub enum TaskError {
    #[error("task {0} is open in this workspace; close it first, with `dsh-warrant task close`")]
    AlreadyOpen(String),
    #[error(transparent)]
    Store(#[from] warrant_store::Error),
}

#[derive(Debug)]
pub struct TaskBook {
    store: Store,
    workspace: String,
}

impl TaskBook {
    /// Touches no store yet.
    pub fn new(dsh_home: &Path, workspace: &str) -> Self {
        Self { store: Store::at(dsh_home), workspace: resolved(workspace) }
    }

    pub fn workspace(&self) -> &str {
        &self.workspace
    }

    /// Every DSH process sees the task at its next tool call.
    pub fn start(&mut self, authority: Authority) -> Result<Task, TaskError> {
        self.store.write_tasks(&self.workspace, |tasks| {
            let is_in_the_way = |task: &Task| task.origin == Origin::Cli || task.authority.task_id == authority.task_id;
            if let Some((_, open)) = tasks.open()?.into_iter().find(|(_, task)| is_in_the_way(task)) {
                return Ok(Err(TaskError::AlreadyOpen(open.authority.task_id)));
            }
            Ok(Ok(Task::begin(tasks, authority, Origin::Cli)?.1))
        })?
    }

    /// The open task that a person started; failing that, the one that a profile worked on last.
    pub fn status(&self) -> Result<Option<Task>, TaskError> {
        Ok(self.store.read_tasks(&self.workspace, current)?.map(|(_, task)| task))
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
        Ok(self.store.write_tasks(&self.workspace, |tasks| {
            let Some((key, task)) = current(tasks)? else { return Ok(None) };
            tasks.append(Some(key), record_of(&Evidence::Closed, None))?;
            tasks.close(key)?;
            Ok(Some(task))
        })?)
    }
}

fn current(tasks: &Tasks) -> Result<Option<(TaskKey, Task)>, Problem> {
    Ok(tasks.open::<Task>()?.into_iter().min_by_key(|(_, task)| task.origin != Origin::Cli))
}
