//! What stands behind `Policy`, the library's face.

use std::sync::Arc;

use napi::Env;
use napi::bindgen_prelude::{Unknown, Utf16String};
use napi_derive::napi;
use serde_json::Value;
use warrant_dsh::{DSH, decode};
use warrant_engine::task::Authority;
use warrant_engine::{
    self as engine, Author, Context, Cwd, RuleFile, Rules, Scope, Settings, Unreadable, usual_temp_folders,
};

use crate::{js_error, json, packed};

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
    #[napi(constructor, catch_unwind, ts_args_type = "config?: PolicyConfig | null, rulesFile?: string")]
    pub fn new(env: Env, config: Option<Unknown>, rules_file: Option<String>) -> napi::Result<Self> {
        let settings = Settings::parse(&json::copy_config(&env, config)?).map_err(js_error)?;
        let rules = rules_file
            .as_deref()
            .map(read_rules)
            .transpose()
            .map_err(|fault| js_error(format!("rulesFile: {fault}")))?;
        Ok(Self { assessor: engine::Assessor::new(&settings).map_err(js_error)?, rules, temp: usual_temp_folders() })
    }

    /// Takes the fields of a `ToolCall` and an `AssessContext`, and returns a packed `Assessment`.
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
    ) -> Utf16String {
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
        packed::assessment(&assessment, self.rules.is_some())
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

/// A program has nobody to ask while a file is broken, so any fault is an error.
fn read_rules(path: &str) -> Result<Rules, String> {
    let path = std::path::absolute(path).map_err(|error| error.to_string())?;
    let author = if path.ends_with(DSH.project_rules) { Author::Project } else { Author::User };
    let (name, home) = (path.to_string_lossy(), std::env::home_dir().unwrap_or_default());
    let file =
        RuleFile::read(&path, author, &DSH, &home.to_string_lossy()).ok_or_else(|| format!("{name} does not exist"))?;
    match file.problems.first() {
        Some(problem) => Err(format!("{name}: {problem}")),
        None => Ok(file.rules.kept_in(&name)),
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
