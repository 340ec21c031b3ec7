//! `Assessor`, which the public class `Policy` in `npm/policy.js` wraps.

use std::sync::Arc;

use napi::Env;
use napi::bindgen_prelude::Unknown;
use napi_derive::napi;
use serde_json::Value;
use warrant_dsh::{DSH, decode};
use warrant_engine::task::Authority;
use warrant_engine::{self as engine, Context, Cwd, Rules, Scope, Settings, Unreadable, usual_temp_folders};

use crate::assessment::PolicyAssessment;
use crate::{js_error, json};

/// Enough for most assessments, so that the buffer seldom grows.
const USUAL_JSON_BYTES: usize = 1024;

/// Not part of the package's public API.
#[napi]
#[derive(Debug)]
pub struct Assessor {
    assessor: engine::Assessor,
    rules: Option<Rules>,
    temp: Vec<String>,
}

#[napi]
impl Assessor {
    /// Throws on bad config, naming the key, and on a rules file that is missing or has a fault.
    #[napi(constructor, catch_unwind, ts_args_type = "config?: Partial<Settings> | null, rulesFile?: string")]
    pub fn new(env: Env, config: Option<Unknown>, rules_file: Option<String>) -> napi::Result<Self> {
        let settings = Settings::parse(&json::copy_config(&env, config)?).map_err(js_error)?;
        let rules = rules_file
            .as_deref()
            .map(warrant_dsh::rules::read_without_faults)
            .transpose()
            .map_err(|fault| js_error(format!("rulesFile: {fault}")))?;
        Ok(Self { assessor: engine::Assessor::new(&settings).map_err(js_error)?, rules, temp: usual_temp_folders() })
    }

    /// Takes the fields of a `ToolCall` and an `AssessContext`, and returns a `PolicyAssessment` as JSON.
    /// `JSON.parse` makes objects several times as fast as napi does.
    #[napi(catch_unwind)]
    #[allow(clippy::too_many_arguments, reason = "reading a property from here costs ten times as much")]
    pub fn assess(
        &self,
        env: &Env,
        tool: Unknown,
        tool_arguments: Unknown,
        workspace: Unknown,
        home: Unknown,
        cwd: Unknown,
        branch: Unknown,
        dsh_home: Unknown,
        temp: Unknown,
        authority: Unknown,
    ) -> napi::Result<String> {
        let copy = |value| json::copy(env, value);
        let optional = |value, name| match copy(value)? {
            Value::Null => Ok(None),
            value => text(value, name).map(Some),
        };
        let scope = copy(authority).and_then(scope_of);
        let under_task = !matches!(scope, Ok(None));
        let assessment = scope.and_then(|scope| {
            let context = Context {
                host: &DSH,
                scope,
                protection: None,
                workspace: text(copy(workspace)?, "workspace")?,
                home: text(copy(home)?, "home")?,
                cwd: optional(cwd, "cwd")?.map_or(Cwd::Workspace, Cwd::At),
                branch: optional(branch, "branch")?,
                dsh_home: optional(dsh_home, "dshHome")?,
                temp: Some(self.temp_folders(copy(temp)?)?),
                host_port: None,
                rules: self.rules.clone().unwrap_or_default(),
            };
            Ok(self.assessor.assess(&decode(&text(copy(tool)?, "tool")?, copy(tool_arguments)?), &context))
        });
        let assessment = assessment.unwrap_or_else(|problem| {
            let tool = copy(tool).and_then(|tool| text(tool, "tool")).unwrap_or_default();
            let rules = self.rules.as_ref().map(|rules| rules.on_unread(&tool)).unwrap_or_default();
            engine::Assessment { rules, ..problem.assessment(under_task) }
        });
        let rules = self.rules.is_some().then(|| (&assessment.rules).into());
        let mut text = Vec::with_capacity(USUAL_JSON_BYTES);
        serde_json::to_writer(&mut text, &PolicyAssessment { assessment: assessment.into(), rules })?;
        String::from_utf8(text).map_err(js_error)
    }
}

impl Assessor {
    fn temp_folders(&self, given: Value) -> Result<Vec<String>, Unreadable> {
        match given {
            Value::Null => Ok(self.temp.clone()),
            Value::Array(folders) => folders.into_iter().map(|folder| text(folder, "temp")).collect(),
            folder => Ok(vec![text(folder, "temp")?]),
        }
    }
}

fn scope_of(authority: Value) -> Result<Option<Arc<Scope>>, Unreadable> {
    if authority.is_null() {
        return Ok(None);
    }
    match Authority::scope_of(authority) {
        Ok(scope) => Ok(Some(Arc::new(scope))),
        Err(rejection) => Err(Unreadable::WrongType(format!("authority: {}", rejection.message))),
    }
}

fn text(value: Value, name: &str) -> Result<String, Unreadable> {
    match value {
        Value::String(text) if !text.is_empty() || name == "branch" => Ok(text),
        _ => Err(Unreadable::WrongType(format!("{name}: must be a string that is not empty"))),
    }
}
