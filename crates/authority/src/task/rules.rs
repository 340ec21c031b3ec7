//! The config of the guard row, and the tools that run whatever a task's state.

use serde_json::Value;
use warrant_policy::{ConfigError, ToolCall};

use crate::AgentCall;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
        let error = |key: &str, problem: &str| ConfigError { key: key.to_owned(), problem: problem.to_owned() };
        if !config.is_object() && !config.is_null() {
            return Err(error("config", "must be an object"));
        }
        let mut rules = Self::new(default);
        for (key, value) in config.as_object().into_iter().flatten() {
            match (key.as_str(), value) {
                ("enforce" | "readOnlyTools", Value::Null) => {}
                ("enforce", mode) if mode == "always" => rules.enforce = Enforce::Always,
                ("enforce", mode) if mode == "when-tasked" => rules.enforce = Enforce::WhenTasked,
                ("enforce", _) => return Err(error(key, "must be `always` or `when-tasked`")),
                ("readOnlyTools", names) => {
                    rules.read_only_tools = serde_json::from_value(names.clone())
                        .map_err(|_| error(key, "must be a list of tool names"))?;
                }
                _ => return Err(error(key, "is not a known key")),
            }
        }
        Ok(rules)
    }

    pub fn is_harmless(&self, call: &AgentCall) -> bool {
        let is_harmless = |call: &ToolCall| call.action.is_harmless() || self.read_only_tools.contains(&call.tool);
        // An agent that can only write programs must still be able to read, and to move its task.
        is_harmless(&call.decoded) || call.only_call.as_ref().is_some_and(is_harmless)
    }
}
