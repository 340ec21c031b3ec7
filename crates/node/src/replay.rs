//! Replaying DSH's session logs.

use std::path::{Path, PathBuf};

use napi::bindgen_prelude::Function;
use napi_derive::napi;
use serde_json::Value;
use warrant_dsh::replay::ReplayProgress;
use warrant_engine::{Folders, usual_temp_folders};

use crate::js_error;
use crate::json::Json;

#[napi(object, object_to_js = false)]
#[derive(Debug)]
pub struct ReplayOptions {
    /// Logs, exported ZIP files, and folders of those.
    pub paths: Vec<String>,
    pub home: String,
    pub dsh_home: String,
    /// A rules file to compare with the user's own.
    pub draft: Option<String>,
}

/// Blocks until all is read. `docs/replay.md` defines the report. Throws if the draft cannot be used.
#[napi(catch_unwind, ts_args_type = "options: ReplayOptions, onProgress: (progress: ReplayProgress) => void")]
pub fn replay(options: ReplayOptions, on_progress: Function<Json<ReplayProgress>, ()>) -> napi::Result<Value> {
    let ReplayOptions { paths, home, dsh_home, draft } = options;
    let paths: Vec<_> = paths.into_iter().map(PathBuf::from).collect();
    let folders = Folders { home, dsh_home, temp: usual_temp_folders() };
    // Progress that cannot be shown is no reason to stop.
    let mut progress = |progress| _ = on_progress.call(Json(progress));
    let report = warrant_dsh::replay::replay(&paths, &folders, draft.as_deref().map(Path::new), &mut progress);
    serde_json::to_value(report.map_err(js_error)?).map_err(js_error)
}
