//! Reads what a tool call does, and says how risky that is. Nothing here runs a command or touches the disk.

mod assessment;
mod context;

pub use assessment::{Assessment, Effect, EffectKind, Reason, Risk, Script, Span, Zone};
pub use context::{Context, Cwd, FileKind, Files, NoFiles};
use serde_json::Value;

/// The keys of the `auto-approve` row that bear on risk.
#[derive(Clone, Debug, Default)]
pub struct Config {
    pub relaxed_rules: Vec<String>,
    pub danger_patterns: Vec<String>,
    pub extra_danger_patterns: Vec<String>,
}

#[derive(Debug, thiserror::Error)]
#[error("{key}: {problem}")]
pub struct ConfigError {
    /// As the user spells it, such as `extraDangerPatterns[2]`.
    pub key: String,
    pub problem: String,
}

#[derive(Debug, Default)]
pub struct Policy {}

impl Policy {
    pub fn new(_config: &Config) -> Result<Self, ConfigError> {
        Ok(Self {})
    }

    /// Judges one call of any DSH tool. Returns for any input.
    pub fn assess(&self, tool: &str, _arguments: &Value, _context: &Context, _files: &dyn Files) -> Assessment {
        let reason = Reason {
            rule: "tool.unknown",
            risk: Risk::Unknown,
            message: format!("uses {tool}, a tool whose effects are not known"),
            subject: tool.to_owned(),
            instead: "use a tool whose effects can be read",
            span: None,
        };
        Assessment { reasons: vec![reason], ..Assessment::default() }
    }

    /// The dangers in an escalation's reason: a user's pattern, or a dangerous command in backticks or quotes.
    pub fn assess_reason(&self, _reason: &str, _context: &Context, _files: &dyn Files) -> Vec<Reason> {
        Vec::new()
    }
}
