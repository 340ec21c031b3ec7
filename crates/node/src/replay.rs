//! Replaying DSH's session logs.

use std::path::{Path, PathBuf};

use napi::bindgen_prelude::Function;
use napi_derive::napi;
use warrant_dsh::replay::{ReplayProgress, ReplayReport};
use warrant_engine::{Folders, usual_temp_folders};

use crate::js_error;
use crate::json::Json;

/// Blocks until all is read. `draft` is a rules file to compare with the user's own. Throws if it cannot be used.
#[napi(catch_unwind)]
pub fn replay(
    paths: Vec<String>,
    home: String,
    dsh_home: String,
    draft: Option<String>,
    #[napi(ts_arg_type = "(progress: ReplayProgress) => void")] on_progress: Function<Json<ReplayProgress>, ()>,
) -> napi::Result<Json<ReplayReport>> {
    let paths: Vec<_> = paths.into_iter().map(PathBuf::from).collect();
    let folders = Folders { home, dsh_home, temp: usual_temp_folders() };
    // Progress that cannot be shown is no reason to stop.
    let mut progress = |progress| _ = on_progress.call(Json(progress));
    let report = warrant_dsh::replay::replay(&paths, &folders, draft.as_deref().map(Path::new), &mut progress);
    report.map(Json).map_err(js_error)
}
