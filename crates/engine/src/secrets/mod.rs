//! The secrets that a workspace's agent could come across, and what becomes of a call that carries one.

mod folders;
mod leaks;
mod survey;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub(crate) use leaks::objections;
pub use survey::SurveyJob;
pub(crate) use survey::{Survey, known_now};
use warrant_policy::Context;
use warrant_policy::bounds::Environment;

/// The newest survey of each workspace. Clones share them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Surveys(Arc<Mutex<HashMap<String, Arc<survey::Surveyor>>>>);

impl Surveys {
    /// Empty until a job has run.
    pub fn of(&self, workspace: &str) -> Arc<Survey> {
        locked(&self.0).get(workspace).map(|surveyor| surveyor.newest()).unwrap_or_default()
    }

    pub fn job(&self, context: Context, environment: Arc<Environment>, collects_values: bool) -> SurveyJob {
        let surveyor = Arc::clone(locked(&self.0).entry(context.workspace.clone()).or_default());
        SurveyJob { surveyor, context, environment, collects_values }
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
