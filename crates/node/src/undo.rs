//! `UndoBook`, which the command line drives.

use std::path::{Path, PathBuf};

use napi_derive::napi;
use warrant_dsh::PersonOnly;
use warrant_engine::UndoPreview;
use warrant_engine::snapshots::{History, Request, Selection, Undone};

use crate::js_error;
use crate::json::Json;

/// With neither `change` nor `since`, it is for the last turn.
#[napi(object, object_to_js = false)]
#[derive(Debug)]
pub struct UndoRequest {
    pub change: Option<i64>,
    /// Milliseconds since the Unix epoch.
    pub since: Option<i64>,
    /// Absolute.
    pub paths: Vec<String>,
    pub force: bool,
}

impl From<UndoRequest> for Request {
    fn from(UndoRequest { change, since, paths, force }: UndoRequest) -> Self {
        let selection = change.map(Selection::Change).or(since.map(Selection::Since)).unwrap_or(Selection::Turn);
        Self { selection, paths: paths.into_iter().map(PathBuf::from).collect(), force }
    }
}

/// `warrant_engine::UndoBook` documents each call. Not part of the package's public API.
#[napi]
#[derive(Debug)]
pub struct UndoBook(warrant_engine::UndoBook);

#[napi]
impl UndoBook {
    #[napi(constructor, catch_unwind)]
    pub fn new(home: String, dsh_home: String, folder: String) -> Self {
        Self(warrant_engine::UndoBook::new(Path::new(&home), Path::new(&dsh_home), Path::new(&folder)))
    }

    #[napi(catch_unwind, ts_return_type = "ChangeHistory | null")]
    pub fn history(&self, limit: u32) -> napi::Result<Option<Json<History>>> {
        Ok(self.0.history(limit as usize).map_err(js_error)?.map(Json))
    }

    /// This and `undo` throw in an agent's shell.
    #[napi(catch_unwind)]
    pub fn preview(&self, request: UndoRequest, with_diffs: bool) -> napi::Result<Json<UndoPreview>> {
        PersonOnly::Undo.check().map_err(js_error)?;
        self.0.preview(&request.into(), with_diffs).map(Json).map_err(js_error)
    }

    #[napi(catch_unwind)]
    pub fn undo(&mut self, request: UndoRequest, digest: String, command: String) -> napi::Result<Json<Undone>> {
        PersonOnly::Undo.check().map_err(js_error)?;
        self.0.undo(&request.into(), &digest, &command).map(Json).map_err(js_error)
    }
}
