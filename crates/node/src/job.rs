//! Work that runs off the event loop.

use std::panic::{AssertUnwindSafe, catch_unwind};

use napi::bindgen_prelude::AsyncTask;
use napi::{Env, Task};
use napi_derive::napi;

/// Not part of the package's public API.
///
/// napi keeps an object borrowed for as long as a task that its method returned is running. If the engine returned the
/// task itself, every other call would fail meanwhile.
#[napi]
#[derive(Debug)]
pub struct Job(Work);

#[derive(Default)]
pub struct Work(Option<Box<dyn FnOnce() + Send>>);

impl std::fmt::Debug for Work {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("Work")
    }
}

impl Job {
    pub(crate) fn new(work: impl FnOnce() + Send + 'static) -> Self {
        Self(Work(Some(Box::new(work))))
    }
}

#[napi]
impl Job {
    #[napi(catch_unwind, ts_return_type = "Promise<void>")]
    pub fn run(&mut self) -> AsyncTask<Work> {
        AsyncTask::new(std::mem::take(&mut self.0))
    }
}

impl Task for Work {
    type Output = ();
    type JsValue = ();

    fn compute(&mut self) -> napi::Result<()> {
        let run = AssertUnwindSafe(|| self.0.take().into_iter().for_each(|work| work()));
        catch_unwind(run).map_err(|_| crate::js_error("dsh-warrant failed while it read the disk"))
    }

    fn resolve(&mut self, _: Env, (): ()) -> napi::Result<()> {
        Ok(())
    }
}
