//! `Policy`, the library's face.

use std::sync::Arc;

use napi::bindgen_prelude::Unknown;
use napi::{Env, ValueType};
use napi_derive::napi;
use serde_json::Value;
use warrant_engine::task::Authority;
use warrant_engine::{self as engine, Assessor, Context, Cwd, Scope, Settings, Unreadable, usual_temp_folders};

use crate::assessment::Assessment;
use crate::{js_error, json};

/// The keys of the `auto-approve` row. The first three bear on risk; the others are only checked.
// This and the next two only declare types. The values are read by hand, so that errors can name the key.
#[napi(object, object_from_js = false, object_to_js = false)]
#[derive(Debug)]
pub struct PolicyConfig {
    /// Ids of danger rules to treat as unknown.
    #[napi(ts_type = "readonly string[] | null")]
    pub relaxed_rules: Option<Vec<String>>,
    /// Case-insensitive regular expressions. A call whose arguments match one is dangerous.
    #[napi(ts_type = "readonly string[] | null")]
    pub extra_danger_patterns: Option<Vec<String>>,
    /// The same as `extraDangerPatterns`.
    #[napi(ts_type = "readonly string[] | null")]
    pub danger_patterns: Option<Vec<String>>,
    pub preset_name: Option<String>,
    #[napi(ts_type = "string | null")]
    pub provider: Option<String>,
    #[napi(ts_type = "string | null")]
    pub model: Option<String>,
    #[napi(ts_type = "string | null")]
    pub classifier_prompt: Option<String>,
    pub timeout_ms: Option<f64>,
    pub session_memory: Option<bool>,
    pub session_memory_ttl_ms: Option<f64>,
    pub routine_rules: Option<bool>,
    pub check_sandboxed: Option<bool>,
    pub max_user_message_chars: Option<f64>,
}

/// A call of any DSH tool.
#[napi(object, object_from_js = false, object_to_js = false)]
#[derive(Debug)]
pub struct ToolCall {
    /// Such as `bash`, `write` or `edit`.
    pub tool: String,
    /// The tool's own arguments, such as `{ command, workdir? }` for `bash`.
    #[napi(ts_type = "unknown")]
    pub arguments: Value,
}

/// Where a call would run. Paths are absolute and need not exist.
#[napi(object, object_from_js = false, object_to_js = false)]
#[derive(Debug)]
pub struct AssessContext {
    /// The project's folder.
    pub workspace: String,
    /// The user's home folder.
    pub home: String,
    /// The checked-out branch. By default it is read from the repository.
    pub branch: Option<String>,
    /// Where the call starts. By default the workspace.
    pub cwd: Option<String>,
    /// By default `~/.dsh`.
    pub dsh_home: Option<String>,
    /// By default the system's temp folder, `/tmp` and `/var/tmp`.
    #[napi(ts_type = "string | readonly string[]")]
    pub temp: Option<Vec<String>>,
    /// A running task's authority. It needs no `taskId` or `source` here.
    #[napi(ts_type = "Partial<Authority> | null")]
    pub authority: Option<Value>,
}

/// Reads what a tool call does, without running it.
#[napi]
#[derive(Debug)]
pub struct Policy {
    assessor: Assessor,
    temp: Vec<String>,
    maker: json::Maker,
}

#[napi]
impl Policy {
    /// Throws on bad config, naming the key.
    #[napi(constructor, catch_unwind, ts_args_type = "config?: PolicyConfig | null")]
    pub fn new(env: Env, config: Option<Unknown>) -> napi::Result<Self> {
        let settings = Settings::parse(&json::copy_config(&env, config)?).map_err(js_error)?;
        Ok(Self {
            assessor: Assessor::new(&settings).map_err(js_error)?,
            temp: usual_temp_folders(),
            maker: json::Maker::new(&env)?,
        })
    }

    /// Judges one call. Input that cannot be read is never routine, and is a violation if there is an `authority`.
    #[napi(catch_unwind, ts_args_type = "call: ToolCall, context: AssessContext", ts_return_type = "Assessment")]
    pub fn assess<'env>(&self, env: &'env Env, call: Unknown, context: Unknown) -> napi::Result<Unknown<'env>> {
        let scope = read_scope(env, context);
        let under_task = !matches!(scope, Ok(None));
        let assessment = scope.and_then(|scope| self.read_and_assess(env, call, context, scope));
        self.maker.make(env, &Assessment::from(assessment.unwrap_or_else(|problem| problem.assessment(under_task))))
    }
}

impl Policy {
    fn read_and_assess(
        &self,
        env: &Env,
        call: Unknown,
        context: Unknown,
        scope: Option<Arc<Scope>>,
    ) -> Result<engine::Assessment, Unreadable> {
        let field = |object, name| json::copy(env, json::property(env, object, name)?);
        let optional = |name| match field(context, name)? {
            Value::Null => Ok(None),
            value => text(value, name).map(Some),
        };
        let context = Context {
            scope,
            protection: None,
            workspace: text(field(context, "workspace")?, "workspace")?,
            home: text(field(context, "home")?, "home")?,
            cwd: optional("cwd")?.map_or(Cwd::Workspace, Cwd::At),
            branch: optional("branch")?,
            dsh_home: optional("dshHome")?,
            temp: Some(match field(context, "temp")? {
                Value::Null => self.temp.clone(),
                Value::Array(folders) => {
                    folders.into_iter().map(|item| text(item, "temp")).collect::<Result<_, _>>()?
                }
                folder => vec![text(folder, "temp")?],
            }),
            host_port: None,
            rules: Default::default(),
        };
        Ok(self.assessor.assess(&text(field(call, "tool")?, "tool")?, &field(call, "arguments")?, &context))
    }
}

fn read_scope(env: &Env, context: Unknown) -> Result<Option<Arc<Scope>>, Unreadable> {
    if !matches!(context.get_type(), Ok(ValueType::Object)) {
        return Ok(None);
    }
    match json::copy(env, json::property(env, context, "authority")?)? {
        Value::Null => Ok(None),
        authority => match Authority::scope_of(authority) {
            Ok(scope) => Ok(Some(Arc::new(scope))),
            Err(rejection) => Err(Unreadable::WrongType(format!("authority: {}", rejection.message))),
        },
    }
}

fn text(value: Value, name: &str) -> Result<String, Unreadable> {
    match value {
        Value::String(text) if !text.is_empty() || name == "branch" => Ok(text),
        _ => Err(Unreadable::WrongType(format!("{name}: must be a string that is not empty"))),
    }
}
