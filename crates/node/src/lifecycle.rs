//! The states of a task, and the moves between them.

use napi::Either;
use napi_derive::napi;
use warrant_engine::task::{self, State, TaskAction, Transition};

#[napi]
pub const INVALID_TRANSITION: &str = task::INVALID_TRANSITION;

#[napi(object, object_from_js = false)]
#[derive(Debug)]
pub struct TransitionMade {
    #[napi(ts_type = "true")]
    pub ok: bool,
    #[napi(ts_type = "LifecycleState")]
    pub from: String,
    #[napi(ts_type = "LifecycleAction")]
    pub action: String,
    #[napi(ts_type = "LifecycleState")]
    pub to: &'static str,
}

#[napi(object, object_from_js = false)]
#[derive(Debug)]
pub struct TransitionRefused {
    #[napi(ts_type = "false")]
    pub ok: bool,
    pub from: String,
    pub action: String,
    pub error: TransitionError,
}

#[napi(object, object_from_js = false)]
#[derive(Debug)]
pub struct TransitionError {
    /// The lifecycle itself gives only the first.
    #[napi(ts_type = "'INVALID_TRANSITION' | 'OUT_OF_SCOPE_CHANGES' | 'TASK_UNAVAILABLE'")]
    pub code: String,
    pub from: String,
    pub action: String,
    pub message: String,
}

#[napi]
pub type TransitionResult = Either<TransitionMade, TransitionRefused>;

// This and the next only declare types.
#[napi(string_enum = "UPPER_SNAKE")]
#[derive(Debug)]
pub enum LifecycleState {
    Uninitialized,
    AuthorityObserved,
    TaskAdmitted,
    Running,
    Blocked,
    Completed,
    ReviewPending,
}

#[napi(string_enum = "UPPER_SNAKE")]
#[derive(Debug)]
pub enum LifecycleAction {
    ObserveAuthority,
    AdmitTask,
    Run,
    Block,
    Complete,
    SubmitReview,
}

#[napi(catch_unwind, ts_return_type = "LifecycleState[]")]
pub fn lifecycle_states() -> Vec<&'static str> {
    State::ALL.map(State::as_str).into()
}

#[napi(catch_unwind, ts_return_type = "LifecycleAction[]")]
pub fn lifecycle_actions() -> Vec<&'static str> {
    TaskAction::ALL.map(TaskAction::as_str).into()
}

#[napi(catch_unwind)]
pub fn transition(from: String, action: String) -> TransitionResult {
    result(Transition::attempt(&from, &action))
}

pub(crate) fn result(Transition { from, action, outcome }: Transition) -> TransitionResult {
    match outcome {
        Ok(to) => Either::A(TransitionMade { ok: true, from, action, to: to.as_str() }),
        Err(task::TransitionError { code, message }) => {
            let error = TransitionError { code, from: from.clone(), action: action.clone(), message };
            Either::B(TransitionRefused { ok: false, from, action, error })
        }
    }
}
