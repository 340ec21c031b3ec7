//! The config of the `auto-approve` row, which `new Policy()` takes too.

use serde::Deserialize;
use serde_json::Value;
use warrant_authority::{TierRules, config};
use warrant_policy::{Config, ConfigError};

pub const DEFAULT_PRESET: &str = "sandboxed-auto";
/// The longest delay that a Node timer can hold.
pub(super) const MAX_TIMEOUT_MS: u64 = i32::MAX as u64;
/// The largest whole number that JavaScript holds exactly.
const MAX_SAFE_INTEGER: u64 = (1 << 53) - 1;

/// The keys of the `auto-approve` row. The first three bear on risk.
#[derive(Clone, Debug, Deserialize, ts_rs::TS)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct Settings {
    /// Ids of danger rules to treat as unknown.
    #[ts(type = "readonly string[] | null")]
    pub relaxed_rules: Vec<String>,
    /// Case-insensitive regular expressions. A call whose arguments match one is dangerous.
    #[ts(type = "readonly string[] | null")]
    pub extra_danger_patterns: Vec<String>,
    /// The same as `extraDangerPatterns`.
    #[ts(type = "readonly string[] | null")]
    pub danger_patterns: Option<Vec<String>>,
    #[serde(deserialize_with = "config::text")]
    pub preset_name: String,
    #[serde(deserialize_with = "config::text")]
    pub provider: Option<String>,
    #[serde(deserialize_with = "config::text")]
    pub model: Option<String>,
    #[serde(deserialize_with = "config::text")]
    pub classifier_prompt: Option<String>,
    #[serde(deserialize_with = "config::whole::<1, MAX_TIMEOUT_MS, _, _>")]
    pub timeout_ms: u64,
    pub session_memory: bool,
    #[serde(deserialize_with = "config::whole::<1, MAX_SAFE_INTEGER, _, _>")]
    pub session_memory_ttl_ms: u64,
    pub routine_rules: bool,
    pub check_sandboxed: bool,
    pub narrow_escalations: bool,
    #[serde(deserialize_with = "config::whole::<1, MAX_SAFE_INTEGER, _, _>")]
    pub max_user_message_chars: u64,
}

impl Default for Settings {
    fn default() -> Self {
        let TierRules { routine_rules, check_sandboxed, max_user_message_chars } = TierRules::default();
        Self {
            relaxed_rules: Vec::new(),
            extra_danger_patterns: Vec::new(),
            danger_patterns: None,
            preset_name: DEFAULT_PRESET.to_owned(),
            provider: None,
            model: None,
            classifier_prompt: None,
            timeout_ms: 15_000,
            session_memory: true,
            session_memory_ttl_ms: 1_800_000,
            routine_rules,
            check_sandboxed,
            narrow_escalations: true,
            max_user_message_chars,
        }
    }
}

impl Settings {
    /// Null stands for the default, of one key or of all.
    pub fn parse(config: &Value) -> Result<Self, ConfigError> {
        config::read(config)
    }

    pub(crate) fn rules(&self) -> TierRules {
        let &Self { routine_rules, check_sandboxed, max_user_message_chars, .. } = self;
        TierRules { routine_rules, check_sandboxed, max_user_message_chars }
    }

    pub(crate) fn policy(&self) -> Config {
        Config {
            relaxed_rules: self.relaxed_rules.clone(),
            danger_patterns: self.danger_patterns.clone().unwrap_or_default(),
            extra_danger_patterns: self.extra_danger_patterns.clone(),
        }
    }
}
