//! A task's authority, and its validation.

use napi::bindgen_prelude::Unknown;
use napi::{Either, Env};
use napi_derive::napi;
use serde_json::Value;
use warrant_engine::Unreadable;
use warrant_engine::task::{Authority, Rejection};

use crate::json::{self, Json};

#[napi(object, object_from_js = false)]
#[derive(Debug)]
pub struct AuthorityAccepted {
    #[napi(ts_type = "true")]
    pub ok: bool,
    pub snapshot: Json<Authority>,
}

#[napi(object, object_from_js = false)]
#[derive(Debug)]
pub struct AuthorityRejected {
    #[napi(ts_type = "false")]
    pub ok: bool,
    #[napi(ts_type = "AuthorityError")]
    pub error: Json<Rejection>,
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

pub(crate) fn read(env: &Env, input: Option<Unknown>) -> Result<Authority, Rejection> {
    Authority::validate(&copy(env, input)?)
}

pub(crate) fn read_provided(env: &Env, raw: Option<Unknown>, kind: &str) -> Result<Authority, Rejection> {
    Authority::from_provider(&copy(env, raw)?, kind)
}

pub(crate) fn result(result: Result<Authority, Rejection>) -> AuthorityResult {
    match result {
        Ok(authority) => Either::A(AuthorityAccepted { ok: true, snapshot: Json(authority) }),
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
    fn from(rejection: Rejection) -> Self {
        Self { ok: false, error: Json(rejection) }
    }
}
