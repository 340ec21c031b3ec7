//! `ExactApprovals`, which is behind `ctx.workspaceApprove`. `warrant_engine::ExactApprovals` documents each call.

use napi::Env;
use napi::bindgen_prelude::{FunctionRef, Unknown};
use napi_derive::napi;
use serde_json::Value;
use warrant_engine::bindings::{self, BindingAction, Candidate, Decision, Identity};
use warrant_engine::{self as engine, ExactConfig, SharedApprovals};

use crate::json::{self, Json};
use crate::{js_error, log};

/// An approval, or the request for one, of exactly one candidate.
#[napi(object, object_from_js = false)]
#[derive(Debug)]
pub struct Binding {
    pub id: String,
    pub path: String,
    pub fingerprint: String,
    pub version: String,
    pub constraints: Vec<String>,
    pub summary: String,
    pub decision: Json<Decision>,
    /// Who approved, denied or revoked it.
    pub committed_by: Option<String>,
    pub sequence: i64,
}

/// Whether a candidate may be acted on: only if `decision` is `approved`.
#[napi(object, object_from_js = false)]
#[derive(Debug)]
pub struct BindingCheck {
    pub bound: bool,
    #[napi(ts_type = "Decision | 'unbound' | 'stale'")]
    pub decision: &'static str,
    pub id: Option<String>,
    pub reason: String,
}

#[napi(object, object_from_js = false)]
#[derive(Debug)]
pub struct BindingStatistics {
    /// How many of the newest bindings `check` looks at.
    pub bindings: i64,
    /// How many bindings have a record.
    pub by_id: i64,
    pub sequence: i64,
}

/// Its calls take any value, and only `configure` throws. Not part of the package's public API.
#[napi]
#[derive(Debug)]
pub struct ExactApprovals(pub(crate) SharedApprovals);

#[napi]
impl ExactApprovals {
    /// `info` gets each line of the ledger. Neither it nor `warn` may call this service.
    #[napi(constructor, catch_unwind)]
    pub fn new(
        env: Env,
        home: String,
        dsh_home: String,
        info: Option<FunctionRef<String, ()>>,
        warn: Option<FunctionRef<String, ()>>,
    ) -> Self {
        let (lines, warnings) = (log::to(env, info), log::to(env, warn));
        Self(SharedApprovals::new(engine::ExactApprovals::new(home.as_ref(), dsh_home.as_ref(), lines, warnings)))
    }

    /// `hasGates` says that an engine can enforce `protect`.
    /// Throws on bad config, naming the key, and unprotects no path.
    #[napi(catch_unwind)]
    pub fn configure(&self, env: Env, config: Option<Unknown>, has_gates: bool) -> napi::Result<()> {
        let config = json::copy_config(&env, config)?;
        self.0.get().configure(&config, has_gates).map_err(js_error)
    }

    /// Throws for a config that `configure` would refuse or warn of, and touches no file.
    #[napi(catch_unwind)]
    pub fn check_config(env: Env, config: Unknown) -> napi::Result<()> {
        let config = ExactConfig::parse(&json::copy_config(&env, Some(config))?, true).map_err(js_error)?;
        let fault = config.protection.as_deref().and_then(engine::Protection::fault);
        fault.map_or(Ok(()), |fault| Err(napi::Error::from_reason(fault)))
    }

    #[napi(catch_unwind)]
    pub fn bind(&self, env: Env, candidate: Unknown) -> Binding {
        let candidate = Candidate::read(&fields(&env, candidate, &CANDIDATE));
        self.0.get().bind(candidate).into()
    }

    #[napi(catch_unwind)]
    pub fn approve(&self, env: Env, id: Unknown, who: Unknown, constraints: Unknown) -> Option<Binding> {
        self.decide(&env, id, BindingAction::Approve(&copy(&env, constraints)), who)
    }

    #[napi(catch_unwind)]
    pub fn deny(&self, env: Env, id: Unknown, who: Unknown) -> Option<Binding> {
        self.decide(&env, id, BindingAction::Deny, who)
    }

    #[napi(catch_unwind)]
    pub fn revoke(&self, env: Env, id: Unknown, who: Unknown) -> Option<Binding> {
        self.decide(&env, id, BindingAction::Revoke, who)
    }

    #[napi(catch_unwind)]
    pub fn check(&self, env: Env, candidate: Unknown) -> BindingCheck {
        let identity = Identity::read(&fields(&env, candidate, &IDENTITY));
        let check = self.0.get().check(&identity);
        let id = check.id().map(str::to_owned);
        BindingCheck { bound: id.is_some(), decision: check.decision(), id, reason: check.reason() }
    }

    #[napi(catch_unwind)]
    pub fn binding(&self, env: Env, id: Unknown) -> Option<Binding> {
        let id = copy(&env, id);
        self.0.get().binding(id.as_str()?).map(Binding::from)
    }

    #[napi(catch_unwind)]
    pub fn bindings(&self, env: Env, limit: Unknown) -> Vec<Binding> {
        let limit = copy(&env, limit).as_f64().map(|limit| limit as u32);
        self.0.get().bindings(limit).into_iter().map(Binding::from).collect()
    }

    #[napi(catch_unwind)]
    pub fn statistics(&self) -> BindingStatistics {
        let sequence = self.0.get().last_sequence();
        BindingStatistics {
            bindings: sequence.min(self.0.get().config().max_bindings.into()),
            by_id: sequence,
            sequence,
        }
    }

    /// Takes an `fs/observed` event, and does no I/O. Returns whether there is something to settle.
    #[napi(catch_unwind)]
    pub fn observe(&self, env: Env, target: Unknown, observation: Unknown) -> bool {
        let (path, observation) = (field(&env, target, "displayPath"), fields(&env, observation, &["kind", "version"]));
        self.0.get().observe(&path, &observation)
    }

    /// Acts on the events taken so far. Every other call does that first.
    #[napi(catch_unwind)]
    pub fn settle(&self) {
        self.0.get().settle();
    }
}

impl ExactApprovals {
    fn decide(&self, env: &Env, id: Unknown, action: BindingAction, who: Unknown) -> Option<Binding> {
        let (id, who) = (copy(env, id), copy(env, who));
        let id = id.as_str().map_or_else(|| id.to_string(), str::to_owned);
        self.0.get().decide(&id, action, who.as_str().unwrap_or_default()).map(Binding::from)
    }
}

const IDENTITY: [&str; 3] = ["path", "fingerprint", "version"];
const CANDIDATE: [&str; 5] = ["path", "fingerprint", "version", "constraints", "summary"];

/// What cannot be copied becomes `false`, which is the wrong type everywhere. Null would mean that it was left out.
/// A getter can call the service, so values are copied before it is borrowed.
fn copy(env: &Env, value: Unknown) -> Value {
    json::copy(env, value).unwrap_or(Value::Bool(false))
}

fn field(env: &Env, object: Unknown, name: &str) -> Value {
    json::property(env, object, name).map_or(Value::Bool(false), |value| copy(env, value))
}

fn fields(env: &Env, object: Unknown, names: &[&str]) -> Value {
    names.iter().map(|name| (*name, field(env, object, name))).collect()
}

impl From<bindings::Binding> for Binding {
    fn from(binding: bindings::Binding) -> Self {
        Self {
            id: binding.id(),
            path: binding.identity.path,
            fingerprint: binding.identity.fingerprint,
            version: binding.identity.version,
            constraints: binding.constraints,
            summary: binding.summary,
            decision: Json(binding.decision),
            committed_by: binding.committed_by,
            sequence: binding.sequence,
        }
    }
}
