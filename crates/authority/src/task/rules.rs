//! The config of the guard row, and the tools that run whatever a task's state.

use serde::Deserialize;
use serde_json::Value;
use warrant_policy::{ConfigError, ToolCall};

use crate::AgentCall;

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
        let is_harmless = |call: &ToolCall| call.action.is_harmless() || self.read_only_tools.contains(&call.tool);
        // An agent that can only write programs must still be able to read, and to move its task.
        is_harmless(&call.decoded) || call.only_call.as_ref().is_some_and(is_harmless)
    }
}
