//! The config of the `auto-approve` row, which `new Policy()` takes too.

use serde_json::Value;
use warrant_authority::TierRules;
use warrant_policy::{Config, ConfigError};

pub const DEFAULT_PRESET: &str = "sandboxed-auto";
/// The longest delay that a Node timer can hold.
const MAX_TIMEOUT_MS: u64 = i32::MAX as u64;
/// The largest whole number that JavaScript holds exactly.
const MAX_SAFE_INTEGER: u64 = (1 << 53) - 1;

#[derive(Clone, Debug)]
pub struct Settings {
    pub preset_name: String,
    pub classifier_prompt: Option<String>,
    pub session_memory: bool,
    pub session_memory_ttl_ms: u64,
    pub rules: TierRules,
    pub policy: Config,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            preset_name: DEFAULT_PRESET.to_owned(),
            classifier_prompt: None,
            session_memory: true,
            session_memory_ttl_ms: 1_800_000,
            rules: TierRules::default(),
            policy: Config::default(),
        }
    }
}

impl Settings {
    /// Null stands for the default, of one key or of all.
    pub fn parse(config: &Value) -> Result<Self, ConfigError> {
        let mut settings = Self::default();
        match config {
            Value::Null => {}
            Value::Object(keys) => keys.iter().try_for_each(|(key, value)| settings.set(&Field { key, value }))?,
            value => return Err(Field { key: "config", value }.error("must be an object")),
        }
        Ok(settings)
    }

    fn set(&mut self, field: &Field) -> Result<(), ConfigError> {
        match field.key {
            "presetName" => replace(&mut self.preset_name, field.text()?),
            "classifierPrompt" => self.classifier_prompt = field.text()?,
            "sessionMemory" => replace(&mut self.session_memory, field.flag()?),
            "sessionMemoryTtlMs" => replace(&mut self.session_memory_ttl_ms, field.count(MAX_SAFE_INTEGER)?),
            "routineRules" => replace(&mut self.rules.routine_rules, field.flag()?),
            "checkSandboxed" => replace(&mut self.rules.check_sandboxed, field.flag()?),
            "maxUserMessageChars" => replace(&mut self.rules.max_user_message_chars, field.count(MAX_SAFE_INTEGER)?),
            "relaxedRules" => self.policy.relaxed_rules = field.list()?,
            "extraDangerPatterns" => self.policy.extra_danger_patterns = field.list()?,
            "dangerPatterns" => self.policy.danger_patterns = field.list()?,
            // The row makes the model call, so these are only checked here.
            "provider" | "model" => _ = field.text()?,
            "timeoutMs" => _ = field.count(MAX_TIMEOUT_MS)?,
            _ => return Err(field.error("is not a known key")),
        }
        Ok(())
    }
}

fn replace<T>(setting: &mut T, given: Option<T>) {
    if let Some(value) = given {
        *setting = value;
    }
}

struct Field<'a> {
    key: &'a str,
    value: &'a Value,
}

impl Field<'_> {
    fn text(&self) -> Result<Option<String>, ConfigError> {
        let text = self.value.as_str().filter(|text| !text.trim().is_empty());
        self.nullable(text.map(str::to_owned), "must be a string that is not blank")
    }

    fn flag(&self) -> Result<Option<bool>, ConfigError> {
        self.nullable(self.value.as_bool(), "must be true or false")
    }

    fn count(&self, max: u64) -> Result<Option<u64>, ConfigError> {
        let count = self.value.as_f64().filter(|number| number.fract() == 0.0).map(|number| number as u64);
        let problem = format!("must be a whole number from 1 to {max}");
        self.nullable(count.filter(|count| (1..=max).contains(count)), &problem)
    }

    fn list(&self) -> Result<Vec<String>, ConfigError> {
        let items = self.nullable(self.value.as_array(), "must be a list of strings")?;
        let text = |(index, item): (usize, &Value)| {
            let error = || ConfigError { key: format!("{}[{index}]", self.key), problem: "must be a string".into() };
            item.as_str().map(str::to_owned).ok_or_else(error)
        };
        items.into_iter().flatten().enumerate().map(text).collect()
    }

    fn nullable<T>(&self, parsed: Option<T>, problem: &str) -> Result<Option<T>, ConfigError> {
        if parsed.is_some() || self.value.is_null() { Ok(parsed) } else { Err(self.error(problem)) }
    }

    fn error(&self, problem: &str) -> ConfigError {
        ConfigError { key: self.key.to_owned(), problem: problem.to_owned() }
    }
}
