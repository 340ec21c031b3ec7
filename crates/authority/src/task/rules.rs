//! The config of the guard row, and the tools that run whatever a task's state.

use serde::Deserialize;
use serde_json::Value;
use warrant_policy::ConfigError;

use crate::AgentCall;

/// DSH marks no tool as read-only, so they are listed. None of these changes a file or starts work.
const HARMLESS_TOOLS: &[&str] = &[
    "ask_user_question", "cordis_inspect_list", "cordis_inspect_query", "cordis_inspect_self", "exit_plan_mode",
    "get_goal", "glob", "governance_status", "governance_transition", "grep", "interrupt_agent", "job_kill",
    "job_list", "job_output", "list_agents", "read", "read_image", "report", "skill", "todo_write", "update_goal",
    "web_fetch", "web_search", "working_directory", "list_subagent_models", "schedule_list", "cordis_inspect",
    "present", "terminal_list", "terminal_read", "wait_agent", "session_search", "session_trace", "session_event_read",
    "session_event_search", "session_event_trace", "team_task_get", "team_task_list", "list_mcp_resources",
    "list_mcp_resource_templates",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Enforce {
    /// No authority, no changes.
    Always,
    /// A workspace with no task is left alone.
    WhenTasked,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GuardRules {
    pub enforce: Enforce,
    read_only_tools: Vec<String>,
}

impl GuardRules {
    pub fn new(enforce: Enforce) -> Self {
        Self { enforce, read_only_tools: Vec::new() }
    }

    /// Null stands for the default, of one key or of all.
    pub fn parse(config: &Value, default: Enforce) -> Result<Self, ConfigError> {
        #[derive(Default, Deserialize)]
        #[serde(rename_all = "camelCase", default, deny_unknown_fields)]
        struct Keys {
            enforce: Option<Enforce>,
            read_only_tools: Vec<String>,
        }
        let Keys { enforce, read_only_tools } = crate::config::read(config)?;
        Ok(Self { enforce: enforce.unwrap_or(default), read_only_tools })
    }

    pub fn is_harmless(&self, call: &AgentCall) -> bool {
        match call.tool() {
            tool if HARMLESS_TOOLS.contains(&tool) || self.read_only_tools.iter().any(|known| known == tool) => true,
            // The `minimal` preset has no other way to read.
            "str_replace_editor" => call.text("command") == Some("view"),
            // Code Mode has no other way to call a tool, `governance_transition` included.
            "run_code" => call.text("code").and_then(only_call).is_some_and(|inner| self.is_harmless(&inner)),
            _ => false,
        }
    }
}

/// The call that a program makes, if it is `return await tools.NAME(JSON)` and nothing else. JSON runs no code.
fn only_call(program: &str) -> Option<AgentCall> {
    fn without<'a>(keyword: &str, text: &'a str) -> &'a str {
        text.strip_prefix(keyword).unwrap_or(text)
    }
    let call = without("await ", without("return ", program.trim().trim_end_matches(';')));
    let (tool, arguments) = call.strip_prefix("tools.")?.strip_suffix(')')?.split_once('(')?;
    let is_name = tool.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let arguments = serde_json::from_str(arguments).ok().filter(Value::is_object)?;
    (is_name && tool != "run_code").then(|| AgentCall::new(tool.to_owned(), arguments))
}
