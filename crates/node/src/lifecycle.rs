//! The states of a task, and the moves between them.

use napi::Either;
use napi_derive::napi;
use strum::VariantArray;
use warrant_engine::task::{self, State as LifecycleState, TaskAction as LifecycleAction, Transition};

use crate::json::Json;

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
    pub to: Json<LifecycleState>,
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

#[napi(catch_unwind)]
pub fn lifecycle_states() -> Json<Vec<LifecycleState>> {
    Json(LifecycleState::VARIANTS.into())
}

#[napi(catch_unwind)]
pub fn lifecycle_actions() -> Json<Vec<LifecycleAction>> {
    Json(LifecycleAction::VARIANTS.into())
}

#[napi(catch_unwind)]
pub fn transition(from: String, action: String) -> TransitionResult {
    result(Transition::attempt(&from, &action))
}

pub(crate) fn result(Transition { from, action, outcome }: Transition) -> TransitionResult {
    match outcome {
        Ok(to) => Either::A(TransitionMade { ok: true, from, action, to: Json(to) }),
        Err(task::TransitionError { code, message }) => {
            let error = TransitionError { code, from: from.clone(), action: action.clone(), message };
            Either::B(TransitionRefused { ok: false, from, action, error })
        }
    }
}
