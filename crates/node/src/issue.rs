//! The authority block, and the GitHub Issue that holds it.

use std::collections::HashMap;

use napi::bindgen_prelude::{Uint8Array, Unknown};
use napi::{Either, Env};
use napi_derive::napi;
use serde_json::Value;
use warrant_engine::task::{self, Rejection};

use crate::authority::{self, AuthorityRejected, AuthorityResult};
use crate::{js_error, json};

#[napi(object, object_from_js = false)]
#[derive(Debug)]
pub struct BlockAccepted {
    #[napi(ts_type = "true")]
    pub ok: bool,
    /// The keys that the block gives.
    #[napi(
        ts_type = "Partial<Pick<Authority, 'baselineRef' | 'baselineSha' | 'candidateBranch' | 'allowedPaths' | 'protectedBranches'>>"
    )]
    pub policy: Value,
}

#[napi(catch_unwind, js_name = "parseV1AuthorityBlock", ts_args_type = "body: unknown")]
pub fn parse_block(env: Env, body: Option<Unknown>) -> Either<BlockAccepted, AuthorityRejected> {
    let policy = authority::copy(&env, body).and_then(|body| match body {
        Value::String(body) => task::parse_block(&body),
        Value::Null => task::parse_block(""),
        _ => Err(Rejection::invalid("an Issue's body must be a string")),
    });
    match policy {
        Ok(policy) => Either::A(BlockAccepted { ok: true, policy: policy.into() }),
        Err(rejection) => Either::B(rejection.into()),
    }
}

/// One Issue to ask GitHub for. Not part of the package's public API.
#[napi]
#[derive(Debug)]
pub struct Issue(task::Issue);

#[napi]
impl Issue {
    /// Throws on bad config, naming the key.
    #[napi(constructor, catch_unwind)]
    pub fn new(env: Env, config: Option<Unknown>) -> napi::Result<Self> {
        let issue = warrant_dsh::github_issue(&json::copy_config(&env, config)?);
        issue.map(Self).map_err(js_error)
    }

    #[napi(getter, catch_unwind)]
    pub fn url(&self) -> String {
        self.0.url()
    }

    #[napi(getter, catch_unwind)]
    pub fn timeout_ms(&self) -> u32 {
        self.0.timeout_ms
    }

    #[napi(getter, catch_unwind)]
    pub fn token_env(&self) -> Option<String> {
        self.0.token_env.clone()
    }

    #[napi(getter, catch_unwind)]
    pub fn max_reply_bytes(&self) -> u32 {
        task::MAX_REPLY_BYTES.try_into().unwrap_or(u32::MAX)
    }

    /// The `Authorization` header for the value of `tokenEnv`, if there is to be one.
    #[napi(catch_unwind)]
    pub fn authorization(&self, token: Option<String>) -> Either<Option<String>, AuthorityRejected> {
        self.0.authorization(token.as_deref()).map_or_else(|rejection| Either::B(rejection.into()), Either::A)
    }

    #[napi(catch_unwind)]
    pub fn read(&self, status: u32, headers: HashMap<String, String>, body: Uint8Array) -> AuthorityResult {
        let [remaining, reset, retry_after] = ["x-ratelimit-remaining", "x-ratelimit-reset", "retry-after"]
            .map(|name| headers.get(name).map(String::as_str));
        authority::result(self.0.read(task::IssueReply { status, remaining, reset, retry_after, body: &body }))
    }

    /// The result when there was no reply.
    #[napi(catch_unwind)]
    pub fn unavailable(&self, cause: String) -> AuthorityRejected {
        self.0.unavailable(&cause).into()
    }
}
