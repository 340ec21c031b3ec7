//! The bounds of one command.

use napi_derive::napi;
use warrant_engine::Runner;

/// Not part of the package's public API.
#[napi]
#[derive(Debug)]
pub struct Bounds(pub(crate) warrant_engine::Bounds);

#[napi]
impl Bounds {
    /// The command line that DSH's sandbox has built, within these bounds. That of an unknown runner stays as it is.
    #[napi(catch_unwind)]
    pub fn apply(&self, command_line: Vec<String>, hider: Option<String>) -> Vec<String> {
        Runner::of(&command_line, hider.as_deref()).map(|it| it.bound(&command_line, &self.0)).unwrap_or(command_line)
    }
}

/// What a runner enforces.
#[napi(object, object_from_js = false)]
#[derive(Debug)]
pub struct RunnerReport {
    pub text: String,
    pub can_hide: bool,
}

/// `command_line` is one that DSH's sandbox would build, and `hider` the path of `warrant-hide`.
#[napi(catch_unwind)]
pub fn describe_runner(command_line: Vec<String>, hider: Option<String>) -> RunnerReport {
    let runner = Runner::of(&command_line, hider.as_deref());
    let can_hide = runner.as_ref().is_some_and(Runner::can_hide);
    RunnerReport { text: warrant_dsh::status::describe_runner(runner.as_ref()), can_hide }
}
