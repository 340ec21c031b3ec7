//! The audit as people read it.

use std::path::Path;

use napi_derive::napi;
use warrant_dsh::report::{ListedDecision, PeriodReport, RecordReader};
use warrant_engine::{Decisions, Filter, Folders, Outcome, Store, usual_temp_folders};

use crate::js_error;
use crate::json::Json;

/// What happened from `since` on, in milliseconds since the Unix epoch. Throws if the store cannot be read.
#[napi(catch_unwind)]
pub fn period_report(home: String, dsh_home: String, since: i64) -> napi::Result<Json<PeriodReport>> {
    PeriodReport::since(since, &Folders { home, dsh_home, temp: usual_temp_folders() }).map(Json).map_err(js_error)
}

/// The outcomes of a call that did not run.
#[napi(catch_unwind)]
pub fn stopped_outcomes() -> Vec<&'static str> {
    Outcome::STOPPED.iter().map(Outcome::into_str).collect()
}

/// As `AuditSearch`, but a question and its answer are one, and each command is one line.
#[napi]
#[derive(Debug)]
pub struct DecisionSearch {
    dsh_home: String,
    reader: RecordReader,
    /// Newest first.
    unread: Vec<i64>,
}

#[napi]
impl DecisionSearch {
    #[napi(constructor, catch_unwind, ts_args_type = "home: string, dshHome: string, filter: Partial<Filter>")]
    pub fn new(home: String, dsh_home: String, filter: Json<Filter>) -> napi::Result<Self> {
        let store = Store::at(Path::new(&dsh_home));
        let seqs = Decisions::find(&store, &filter.0).and_then(|found| found.map(|it| Ok(it?.seq)).collect());
        let folders = Folders { home, dsh_home, temp: usual_temp_folders() };
        let reader = RecordReader::new(&folders).map_err(js_error)?;
        Ok(Self { dsh_home: folders.dsh_home, reader, unread: seqs.map_err(js_error)? })
    }

    #[napi(getter, catch_unwind)]
    pub fn remaining(&self) -> f64 {
        self.unread.len() as f64
    }

    #[napi(catch_unwind)]
    pub fn read(&mut self, count: u32) -> napi::Result<Json<Vec<ListedDecision>>> {
        let page: Vec<i64> = self.unread.drain(self.unread.len().saturating_sub(count as usize)..).rev().collect();
        let records = Store::at(Path::new(&self.dsh_home)).records_at(&page).map_err(js_error)?;
        Ok(Json(records.into_iter().map(|record| ListedDecision::of(record, &mut self.reader)).collect()))
    }
}
