//! A task's authority, and its validation.

use napi::bindgen_prelude::Unknown;
use napi::{Either, Env};
use napi_derive::napi;
use serde_json::Value;
use warrant_engine::Unreadable;
use warrant_engine::task::{self, Rejection};

use crate::json;

/// What a person authorised.
#[napi(object, object_from_js = false)]
#[derive(Debug)]
pub struct Authority {
    pub task_id: String,
    /// The kind of provider that it came from, such as `config`, `cli` or `github-issue`.
    pub source: String,
    pub repository: Option<String>,
    pub baseline_ref: Option<String>,
    pub baseline_sha: Option<String>,
    /// The only branch that may be pushed.
    pub candidate_branch: Option<String>,
    /// Globs, relative to the workspace. Without them, paths are not limited.
    #[napi(ts_type = "readonly string[]")]
    pub allowed_paths: Option<Vec<String>>,
    #[napi(ts_type = "readonly string[]")]
    pub protected_branches: Vec<String>,
    pub task_reference: Option<String>,
    pub observed_at: Option<String>,
}

#[napi(object, object_from_js = false)]
#[derive(Debug)]
pub struct AuthorityError {
    #[napi(ts_type = "'AUTHORITY_UNAVAILABLE' | 'INVALID_AUTHORITY'")]
    pub code: &'static str,
    pub message: String,
    /// The key that is at fault.
    pub field: Option<String>,
}

#[napi(object, object_from_js = false)]
#[derive(Debug)]
pub struct AuthorityAccepted {
    #[napi(ts_type = "true")]
    pub ok: bool,
    pub snapshot: Authority,
}

#[napi(object, object_from_js = false)]
#[derive(Debug)]
pub struct AuthorityRejected {
    #[napi(ts_type = "false")]
    pub ok: bool,
    pub error: AuthorityError,
}

#[napi]
pub type AuthorityResult = Either<AuthorityAccepted, AuthorityRejected>;

#[napi(catch_unwind, ts_args_type = "input?: unknown")]
pub fn validate_authority(env: Env, input: Option<Unknown>) -> AuthorityResult {
    result(read(&env, input))
}

#[napi(catch_unwind, ts_args_type = "raw: unknown, kind: string")]
pub fn normalize_provider_result(env: Env, raw: Option<Unknown>, kind: String) -> AuthorityResult {
    result(read_provided(&env, raw, &kind))
}

pub(crate) fn read(env: &Env, input: Option<Unknown>) -> Result<task::Authority, Rejection> {
    task::Authority::validate(&copy(env, input)?)
}

pub(crate) fn read_provided(env: &Env, raw: Option<Unknown>, kind: &str) -> Result<task::Authority, Rejection> {
    task::Authority::from_provider(&copy(env, raw)?, kind)
}

pub(crate) fn result(result: Result<task::Authority, Rejection>) -> AuthorityResult {
    match result {
        Ok(authority) => Either::A(AuthorityAccepted { ok: true, snapshot: authority.into() }),
        Err(rejection) => Either::B(rejection.into()),
    }
}

pub(crate) fn copy(env: &Env, value: Option<Unknown>) -> Result<Value, Rejection> {
    value.map_or(Ok(Value::Null), |value| json::copy(env, value)).map_err(|problem| match problem {
        Unreadable::WrongType(problem) => Rejection::invalid(format!("it cannot be read: {problem}")),
        _ => Rejection::invalid("it is too large or too deeply nested"),
    })
}

impl From<Rejection> for AuthorityRejected {
    fn from(Rejection { code, message, field }: Rejection) -> Self {
        Self { ok: false, error: AuthorityError { code: code.as_str(), message, field } }
    }
}

impl From<task::Authority> for Authority {
    fn from(authority: task::Authority) -> Self {
        Self {
            task_id: authority.task_id,
            source: authority.source,
            repository: authority.repository,
            baseline_ref: authority.baseline_ref,
            baseline_sha: authority.baseline_sha,
            candidate_branch: authority.candidate_branch,
            allowed_paths: authority.allowed_paths,
            protected_branches: authority.protected_branches,
            task_reference: authority.task_reference,
            observed_at: authority.observed_at,
        }
    }
}
