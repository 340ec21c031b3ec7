//! What the panel and `/auto-report` read of the disk, off the event loop.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use napi::bindgen_prelude::AsyncTask;
use napi::{Env, Task};
use napi_derive::napi;
use serde::Serialize;
use serde_json::Value;

use crate::js_error;
use crate::json::Json;

/// `warrant_engine::SessionWork` documents each call. Not part of the package's public API.
#[napi]
#[derive(Debug)]
pub struct SessionWork(pub(crate) Arc<warrant_engine::SessionWork>);

#[napi]
impl SessionWork {
    #[napi(catch_unwind, ts_return_type = "Promise<ChangeSummary[]>")]
    pub fn changes(&self) -> AsyncTask<Job> {
        self.start(warrant_engine::SessionWork::changes)
    }

    #[napi(catch_unwind, ts_return_type = "Promise<ChangePreview>")]
    pub fn preview(&self, change: i64) -> AsyncTask<Job> {
        self.start(move |work| work.preview(change))
    }

    #[napi(catch_unwind, ts_return_type = "Promise<Undone>")]
    pub fn undo(&self, change: i64, digest: String) -> AsyncTask<Job> {
        self.start(move |work| work.undo(change, &digest))
    }

    #[napi(catch_unwind, ts_return_type = "Promise<ShownReview>")]
    pub fn review(&self) -> AsyncTask<Job> {
        self.start(warrant_engine::SessionWork::review)
    }
}

impl SessionWork {
    pub(crate) fn start<T: Serialize>(
        &self,
        run: impl Fn(&warrant_engine::SessionWork) -> Result<T, Box<dyn std::error::Error>> + Send + 'static,
    ) -> AsyncTask<Job> {
        let work = Arc::clone(&self.0);
        AsyncTask::new(Job(Box::new(move || serde_json::to_value(run(&work).map_err(js_error)?).map_err(js_error))))
    }
}

pub struct Job(Box<dyn Fn() -> napi::Result<Value> + Send>);

impl std::fmt::Debug for Job {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("Job").finish_non_exhaustive()
    }
}

impl Task for Job {
    type Output = Value;
    type JsValue = Json<Value>;

    fn compute(&mut self) -> napi::Result<Value> {
        catch_unwind(AssertUnwindSafe(&self.0)).unwrap_or_else(|_| Err(js_error("dsh-warrant failed")))
    }

    fn resolve(&mut self, _: Env, value: Value) -> napi::Result<Json<Value>> {
        Ok(Json(value))
    }
}
