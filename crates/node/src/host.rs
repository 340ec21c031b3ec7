//! A session and a call, as the rows describe them. `Session` and `RawCall` document the fields that they share.

use napi::Env;
use napi::bindgen_prelude::Unknown;
use napi_derive::napi;
use warrant_dsh::RawCall;
use warrant_engine::{Preset, Session};

use crate::json;

/// A session as it stands now.
#[napi(object, object_to_js = false)]
#[derive(Debug)]
pub struct SessionFacts {
    pub id: String,
    pub root: String,
    pub child: bool,
    pub turn: Option<u32>,
    pub workspace: String,
    pub cwd: Option<String>,
    /// The root session's preset, if it can be found out.
    pub preset: Option<String>,
    /// That preset is DSH's own `auto`, in which DSH reviews calls itself.
    pub host_auto: bool,
    pub full_access: bool,
    pub can_ask: bool,
    /// By default the same as `canAsk`.
    pub root_can_ask: Option<bool>,
    pub host_port: Option<u16>,
}

#[napi(object, object_to_js = false)]
#[expect(missing_debug_implementations, reason = "a JavaScript value has no `Debug`")]
pub struct CallFacts<'env> {
    pub execution: i64,
    pub id: String,
    pub tool: String,
    #[napi(ts_type = "unknown")]
    pub arguments: Option<Unknown<'env>>,
    pub parameters: Option<Vec<String>>,
}

impl From<SessionFacts> for Session {
    fn from(facts: SessionFacts) -> Self {
        let SessionFacts { id, root, child, turn, workspace, cwd, preset, host_auto, .. } = facts;
        let SessionFacts { full_access, can_ask, root_can_ask, host_port, .. } = facts;
        let root_can_ask = root_can_ask.unwrap_or(can_ask);
        let preset = if host_auto { Preset::HostAuto } else { preset.map_or(Preset::Unknown, Preset::Named) };
        Self { id, root, child, turn, workspace, cwd, preset, full_access, can_ask, root_can_ask, host_port }
    }
}

impl CallFacts<'_> {
    pub(crate) fn copy(self, env: &Env) -> RawCall {
        let Self { execution, id, tool, arguments, parameters } = self;
        let arguments = arguments.map_or(Ok(serde_json::Value::Null), |arguments| json::copy(env, arguments));
        RawCall { execution, id, tool, arguments, parameters }
    }
}
