//! What the panel and `/auto-report` read of the disk, off the event loop.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use napi::bindgen_prelude::AsyncTask;
use napi::{Env, Task};
use napi_derive::napi;
use serde::Serialize;
use serde_json::Value;
use warrant_engine::Language as PageLanguage;

use crate::js_error;
use crate::json::Json;

/// `warrant_engine::SessionWork` documents each call. Not part of the package's public API.
#[napi]
#[derive(Debug)]
pub struct SessionWork(pub(crate) Arc<warrant_engine::SessionWork>);

#[napi]
impl SessionWork {
    #[napi(catch_unwind, ts_return_type = "Promise<ChangeSummary[]>")]
    pub fn changes(&self) -> AsyncTask<Lookup> {
        self.start(warrant_engine::SessionWork::changes)
    }

    #[napi(catch_unwind, ts_return_type = "Promise<ChangePreview>")]
    pub fn preview(&self, change: i64) -> AsyncTask<Lookup> {
        self.start(move |work| work.preview(change))
    }

    #[napi(catch_unwind, ts_return_type = "Promise<Undone>")]
    pub fn undo(&self, change: i64, digest: String) -> AsyncTask<Lookup> {
        self.start(move |work| work.undo(change, &digest))
    }

    #[napi(catch_unwind, ts_return_type = "Promise<ShownReview>")]
    pub fn review(&self) -> AsyncTask<Lookup> {
        self.start(warrant_engine::SessionWork::review)
    }
}

/// Not part of the package's public API.
#[napi]
#[derive(Debug)]
pub struct SessionReport(pub(crate) Arc<warrant_engine::SessionReport>, pub(crate) SessionWork);

#[napi]
impl SessionReport {
    /// The text of `/auto-report`.
    #[napi(catch_unwind, ts_return_type = "Promise<string>")]
    pub fn text(&self, language: Json<PageLanguage>, utc_offset_seconds: i32) -> AsyncTask<Lookup> {
        let report = Arc::clone(&self.0);
        // `/warrant` tells of snapshots that cannot be read. The decisions are worth having without them.
        self.1.start(move |work| Ok(report.text(&work.changes().unwrap_or_default(), language.0, utc_offset_seconds)))
    }
}

impl SessionWork {
    fn start<T: Serialize>(
        &self,
        run: impl Fn(&warrant_engine::SessionWork) -> Result<T, Box<dyn std::error::Error>> + Send + 'static,
    ) -> AsyncTask<Lookup> {
        let work = Arc::clone(&self.0);
        AsyncTask::new(Lookup(Box::new(move || serde_json::to_value(run(&work).map_err(js_error)?).map_err(js_error))))
    }
}

pub struct Lookup(Box<dyn Fn() -> napi::Result<Value> + Send>);

impl std::fmt::Debug for Lookup {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("Lookup").finish_non_exhaustive()
    }
}

impl Task for Lookup {
    type Output = Value;
    type JsValue = Json<Value>;

    fn compute(&mut self) -> napi::Result<Value> {
        catch_unwind(AssertUnwindSafe(&self.0)).unwrap_or_else(|_| Err(js_error("dsh-warrant failed")))
    }

    fn resolve(&mut self, _: Env, value: Value) -> napi::Result<Json<Value>> {
        Ok(Json(value))
    }
}
