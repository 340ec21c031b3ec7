//! `Governance`, which the task rows drive. `warrant_engine::Governance` documents each step.

use napi::bindgen_prelude::{AsyncTask, Unknown};
use napi::{Env, Task};
use napi_derive::napi;
use warrant_engine::EvidenceRecord;
use warrant_engine::task::{
    self, Authority, Enforce, Evidence, GuardRules, State as LifecycleState, TaskStage, Transition,
};

use crate::authority::{self, AuthorityRejected, AuthorityResult};
use crate::js_error;
use crate::json::{self, Json};
use crate::lifecycle::{self, TransitionResult};

#[napi]
pub const GOVERNANCE_DENY_NO_AUTHORITY: &str = task::DENY_NO_AUTHORITY;
#[napi]
pub const GOVERNANCE_DENY_NOT_RUNNING: &str = task::DENY_NOT_RUNNING;
#[napi]
pub const GOVERNANCE_DENY_TERMINAL_STATE: &str = task::DENY_TERMINAL_STATE;

/// The denial that a tool gets by its name alone, if it gets one.
#[napi(catch_unwind)]
pub fn tool_denial(tool: String, state: String, has_authority: bool) -> Option<String> {
    warrant_dsh::tool_denial(&tool, state.parse().ok().filter(|_| has_authority))
}

/// Who is asking.
#[napi(object, object_to_js = false)]
#[derive(Debug)]
pub struct Caller {
    pub workspace: String,
    pub session: Option<String>,
}

#[napi(object, object_from_js = false, use_nullable = true)]
#[derive(Debug)]
pub struct GovernanceSnapshot {
    pub state: Json<LifecycleState>,
    pub last_result: Option<TransitionResult>,
    pub authority: Option<Json<Authority>>,
}

/// What the agent's tools tell it, besides the snapshot.
#[napi(object, object_from_js = false)]
#[derive(Debug)]
pub struct TaskBriefing {
    pub folder: String,
    pub stage: Option<Json<TaskStage>>,
    pub limits_in_words: Option<String>,
    pub return_reason: Option<String>,
}

/// The tasks, as one DSH process sees them. Not part of the package's public API.
#[napi]
#[derive(Debug)]
pub struct Governance(pub(crate) warrant_engine::Governance);

#[napi]
impl Governance {
    /// If `always` is set, `enforce` defaults to `always`.
    /// Throws on bad config, naming the key, and then changes nothing.
    #[napi(catch_unwind)]
    pub fn enable_guard(&self, env: Env, config: Option<Unknown>, always: bool) -> napi::Result<()> {
        let default = if always { Enforce::Always } else { Enforce::WhenTasked };
        self.0.set_guard(Some(GuardRules::parse(&json::copy_config(&env, config)?, default).map_err(js_error)?));
        Ok(())
    }

    #[napi(catch_unwind)]
    pub fn forget_authority(&self) {
        self.0.forget_authority();
    }

    #[napi(catch_unwind)]
    pub fn await_authority(&self) -> Option<AuthorityRejected> {
        self.0.await_authority().err().map(AuthorityRejected::from)
    }

    #[napi(catch_unwind)]
    pub fn observe(&self, env: Env, caller: Caller, kind: String, answer: Option<Unknown>) -> AuthorityResult {
        authority::result(self.0.observe(&caller.workspace, &kind, authority::read_provided(&env, answer, &kind)))
    }

    #[napi(catch_unwind)]
    pub fn snapshot(&self, caller: Caller) -> GovernanceSnapshot {
        let snapshot = self.0.snapshot(&caller.workspace);
        GovernanceSnapshot {
            state: Json(snapshot.state),
            last_result: snapshot.last_result.map(lifecycle::result),
            authority: snapshot.authority.map(Json),
        }
    }

    #[napi(catch_unwind)]
    pub fn briefing(&self, caller: Caller) -> TaskBriefing {
        let warrant_engine::GovernanceSnapshot { folder, stage, limits_in_words, return_reason, .. } =
            self.0.snapshot(&caller.workspace);
        TaskBriefing { folder, stage: stage.map(Json), limits_in_words, return_reason }
    }

    #[napi(catch_unwind)]
    pub fn folder_of(&self, caller: Caller) -> String {
        self.0.folder_of(&caller.workspace)
    }

    #[napi(catch_unwind)]
    pub fn is_frozen(&self, caller: Caller) -> bool {
        self.0.is_frozen(&caller.workspace)
    }

    /// Whether the action ends the agent's work, if it succeeds.
    #[napi(catch_unwind)]
    pub fn would_freeze(&self, caller: Caller, action: String) -> bool {
        let attempt = Transition::request(self.0.snapshot(&caller.workspace).state, &action);
        matches!(attempt.outcome, Ok(LifecycleState::Blocked | LifecycleState::Completed))
    }

    #[napi(catch_unwind)]
    pub fn note_unwatched(&self, caller: Caller) {
        self.0.note_unwatched(&caller.workspace);
    }

    #[napi(catch_unwind)]
    pub fn describe(&self, caller: Caller) -> String {
        self.0.describe(&caller.workspace)
    }

    /// RUN, COMPLETE and SUBMIT_REVIEW block while they read the workspace.
    #[napi(catch_unwind)]
    pub fn apply(&self, caller: Caller, action: String) -> TransitionResult {
        lifecycle::result(self.0.apply(&caller.workspace, caller.session.as_deref(), &action))
    }

    /// The same, off the event loop.
    #[napi(catch_unwind, ts_return_type = "Promise<TransitionResult>")]
    pub fn apply_async(&self, caller: Caller, action: String) -> AsyncTask<Move> {
        AsyncTask::new(Move { governance: self.0.clone(), caller, action })
    }

    /// Throws on bad input, and if the store cannot be written.
    #[napi(catch_unwind, ts_args_type = "caller: Caller, kind: 'observed' | 'rejected' | 'transition', input: unknown")]
    pub fn record(&self, env: Env, caller: Caller, kind: String, input: Unknown) -> napi::Result<Json<EvidenceRecord>> {
        let evidence = authority::copy(&env, Some(input)).and_then(|input| match kind.as_str() {
            "observed" => Evidence::observed(&input),
            "rejected" => Evidence::rejected(&input),
            _ => Evidence::transition(&input),
        });
        let evidence = evidence.map_err(|rejection| js_error(rejection.message))?;
        self.0.record(&caller.workspace, caller.session.as_deref(), &evidence).map(Json).map_err(js_error)
    }

    /// Throws if the store cannot be read.
    #[napi(catch_unwind)]
    pub fn evidence(&self, caller: Caller) -> napi::Result<Json<Vec<EvidenceRecord>>> {
        self.0.evidence(&caller.workspace).map(Json).map_err(js_error)
    }
}

#[derive(Debug)]
pub struct Move {
    governance: warrant_engine::Governance,
    caller: Caller,
    action: String,
}

impl Task for Move {
    type Output = Transition;
    type JsValue = TransitionResult;

    fn compute(&mut self) -> napi::Result<Transition> {
        let apply = || self.governance.apply(&self.caller.workspace, self.caller.session.as_deref(), &self.action);
        std::panic::catch_unwind(apply).map_err(|_| js_error("dsh-warrant failed while it moved the task"))
    }

    fn resolve(&mut self, _: Env, transition: Transition) -> napi::Result<TransitionResult> {
        Ok(lifecycle::result(transition))
    }
}
