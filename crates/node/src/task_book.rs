//! `TaskBook`, which the command line drives. `warrant_engine::TaskBook` documents each step.

use std::path::Path;

use napi::Env;
use napi::bindgen_prelude::Unknown;
use napi_derive::napi;
use warrant_dsh::PersonOnly;
use warrant_engine::task::{Acceptance, Authority, State as LifecycleState, Submission, TaskStage};
use warrant_engine::{self as engine, EvidenceRecord, TaskOrigin};

use crate::authority::AuthorityResult;
use crate::json::Json;
use crate::lifecycle::{self, TransitionResult};
use crate::review::TaskReview;
use crate::{authority, js_error};

/// A task, as it is stored.
#[napi(object, object_from_js = false)]
#[derive(Debug)]
pub struct TaskStatus {
    pub workspace: String,
    pub authority: Json<Authority>,
    pub origin: Json<TaskOrigin>,
    /// Milliseconds since the Unix epoch.
    pub started_at: i64,
    pub state: Json<LifecycleState>,
    /// The same in a person's words.
    pub status: Json<TaskStage>,
    /// What the person does next.
    pub next_step: &'static str,
    /// What the agent can do next.
    #[napi(ts_type = "LifecycleAction[]")]
    pub next_actions: Vec<&'static str>,
    pub last_result: TransitionResult,
    pub submission: Option<Json<Submission>>,
    pub acceptance: Option<Json<Acceptance>>,
    pub return_reason: Option<String>,
    /// The paths and refs outside the scope that changed while no call of the agent's ran.
    pub changed_by_others: Vec<String>,
}

/// The limits that a person meant.
#[napi(object, object_from_js = false)]
#[derive(Debug)]
pub struct TypedLimits {
    pub result: AuthorityResult,
    pub warnings: Vec<String>,
}

/// The open tasks that the store holds. Throws if it cannot be read.
#[napi(catch_unwind)]
pub fn list_tasks(dsh_home: String) -> napi::Result<Vec<TaskStatus>> {
    let tasks = engine::list_tasks(Path::new(&dsh_home)).map_err(js_error)?;
    Ok(tasks.into_iter().map(|(folder, task)| TaskStatus::of(folder, task)).collect())
}

/// An open task, by name.
#[napi(object, object_from_js = false)]
#[derive(Debug)]
pub struct OpenTask {
    pub workspace: String,
    pub task_id: String,
    /// The store has lost it, or cannot be read.
    pub lost: bool,
}

/// The open tasks of every workspace. It works without the store, and changes nothing.
#[napi(catch_unwind)]
pub fn open_tasks(dsh_home: String) -> Vec<OpenTask> {
    let tasks = engine::open_tasks(Path::new(&dsh_home)).into_iter();
    tasks.map(|(note, is_stored)| OpenTask::of(note, !is_stored)).collect()
}

impl OpenTask {
    fn of(note: engine::Note, lost: bool) -> Self {
        Self { workspace: note.workspace, task_id: note.task_id, lost }
    }
}

/// One workspace's task, for the person. Every method throws if the store cannot be used.
/// Not part of the package's public API.
#[napi]
#[derive(Debug)]
pub struct TaskBook(engine::TaskBook);

#[napi]
impl TaskBook {
    /// `search` says where to look from the workspace. Without it, the task is that of this very folder.
    #[napi(
        constructor,
        catch_unwind,
        ts_args_type = "dshHome: string, workspace: string, search?: 'governing-task' | 'project' | 'new-task'"
    )]
    pub fn new(dsh_home: String, workspace: String, search: Option<String>) -> Self {
        let book = engine::TaskBook::new(Path::new(&dsh_home), &workspace);
        Self(match search.as_deref() {
            Some("governing-task") => book.of_governing_task(),
            Some("project") => book.of_project(),
            Some("new-task") => book.for_new_task(),
            _ => book,
        })
    }

    #[napi(catch_unwind)]
    pub fn workspace(&self) -> String {
        self.0.workspace().to_owned()
    }

    #[napi(catch_unwind)]
    pub fn read_limits(&self, env: Env, typed: Unknown, typed_in: String) -> TypedLimits {
        let read = authority::copy(&env, Some(typed)).and_then(|typed| self.0.read_limits(&typed, &typed_in));
        let warnings = read.as_ref().map(|(_, warnings)| warnings.clone()).unwrap_or_default();
        TypedLimits { result: authority::result(read.map(|(authority, _)| authority)), warnings }
    }

    /// Throws if the authority is invalid, or a task is open.
    #[napi(catch_unwind)]
    pub fn start(&mut self, env: Env, authority: Unknown) -> napi::Result<TaskStatus> {
        let authority = authority::read(&env, Some(authority)).map_err(|rejection| js_error(rejection.message))?;
        self.0.start(authority).map(|task| self.status_of(task)).map_err(js_error)
    }

    #[napi(catch_unwind)]
    pub fn status(&self) -> napi::Result<Option<TaskStatus>> {
        Ok(self.0.status().map_err(js_error)?.map(|task| self.status_of(task)))
    }

    #[napi(catch_unwind)]
    pub fn log(&self) -> napi::Result<Json<Vec<EvidenceRecord>>> {
        self.0.log().map(Json).map_err(js_error)
    }

    /// This and the next three throw if no task is open.
    #[napi(catch_unwind)]
    pub fn review(&mut self) -> napi::Result<TaskReview> {
        let report = self.0.review(&warrant_dsh::DSH).map_err(js_error)?;
        Ok(TaskReview::new(self.status_of(report.task.clone()), report))
    }

    /// Throws in an agent's shell, and unless the task is in review and the workspace is as it was submitted.
    #[napi(catch_unwind)]
    pub fn accept(&mut self, by: String) -> napi::Result<TaskStatus> {
        PersonOnly::ReviewTask.check().map_err(js_error)?;
        self.0.accept(&by).map(|task| self.status_of(task)).map_err(js_error)
    }

    /// Throws in an agent's shell, and unless the task is in review.
    #[napi(catch_unwind)]
    pub fn send_back(&mut self, reason: String) -> napi::Result<TaskStatus> {
        PersonOnly::ReviewTask.check().map_err(js_error)?;
        self.0.send_back(&reason).map(|task| self.status_of(task)).map_err(js_error)
    }

    /// Throws unless the workspace holds what was accepted, and the commits being pushed hold nothing else.
    #[napi(catch_unwind)]
    pub fn verify(&self, hook_input: Option<String>) -> napi::Result<TaskStatus> {
        self.0.verify_push(&hook_input.unwrap_or_default()).map(|task| self.status_of(task)).map_err(js_error)
    }

    #[napi(catch_unwind)]
    pub fn close(&mut self) -> napi::Result<Option<TaskStatus>> {
        Ok(self.0.close().map_err(js_error)?.map(|task| self.status_of(task)))
    }

    /// Ends the tasks that the store has lost or cannot show, and returns them. Throws for one in an agent's shell.
    #[napi(catch_unwind)]
    pub fn give_up_lost(&self) -> napi::Result<Vec<OpenTask>> {
        self.0.lost().iter().try_for_each(|_| PersonOnly::GiveUpLostTask.check()).map_err(js_error)?;
        Ok(self.0.give_up_lost().map_err(js_error)?.into_iter().map(|note| OpenTask::of(note, true)).collect())
    }
}

impl TaskBook {
    fn status_of(&self, task: engine::Task) -> TaskStatus {
        TaskStatus::of(self.0.workspace().to_owned(), task)
    }
}

impl TaskStatus {
    fn of(workspace: String, task: engine::Task) -> Self {
        Self {
            workspace,
            status: Json(task.stage()),
            next_step: task.next_step(),
            changed_by_others: task.changed_by_others,
            authority: Json(task.authority),
            origin: Json(task.origin),
            started_at: task.started_at,
            state: Json(task.state),
            next_actions: task.state.next_actions(),
            last_result: lifecycle::result(task.last_result),
            submission: task.review.submission.map(Json),
            acceptance: task.review.acceptance.map(Json),
            return_reason: task.review.return_reason,
        }
    }
}
