//! The config of the `hook-dsh-workspace-approve` row.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;
use warrant_policy::{ConfigError, Protection};

const FLAG: &str = "must be true or false";
const TEXT: &str = "must be a string that is not blank";

#[derive(Clone, Debug)]
pub struct ExactConfig {
    /// Whether bindings are stored, and follow their files. `protect` holds either way.
    pub enabled: bool,
    pub log: bool,
    pub log_file: String,
    pub domain: String,
    pub max_bindings: u32,
    pub require_constraints: bool,
    /// `None` if no glob is listed. A list with a fault is not refused: it protects all that it may have meant.
    pub protection: Option<Arc<Protection>>,
}

impl Default for ExactConfig {
    fn default() -> Self {
        Self {
            enabled: false,
            log: true,
            log_file: "~/.dsh/playform/hook-dsh-workspace-approve.log".to_owned(),
            domain: "workspace_approve".to_owned(),
            max_bindings: 1000,
            require_constraints: true,
            protection: None,
        }
    }
}

impl ExactConfig {
    /// Null stands for the default, of one key or of all. `protect` is refused without gates to enforce it.
    pub fn parse(config: &Value, has_gates: bool) -> Result<Self, ConfigError> {
        if !config.is_object() && !config.is_null() {
            return Err(error("config", "must be an object"));
        }
        let mut parsed = Self::default();
        for (key, value) in config.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null()) {
            let text = || value.as_str().filter(|text| !text.trim().is_empty()).ok_or_else(|| error(key, TEXT));
            match key.as_str() {
                "enabled" => parsed.enabled = read(key, value, FLAG)?,
                "log" => parsed.log = read(key, value, FLAG)?,
                "requireConstraints" => parsed.require_constraints = read(key, value, FLAG)?,
                "logFile" => text()?.clone_into(&mut parsed.log_file),
                "domain" => text()?.clone_into(&mut parsed.domain),
                "maxBindings" => {
                    let count: NonZeroU32 = read(key, value, "must be a whole number from 1 to 4294967295")?;
                    parsed.max_bindings = count.get();
                }
                "protect" => parsed.protection = protection(value).map(Arc::new),
                // It tells other plugins which operations want an approval, and refuses nothing.
                "policy" => _ = read::<BTreeMap<String, String>>(key, value, "must give each operation a mode")?,
                _ => return Err(error(key, "is not a known key")),
            }
        }
        if parsed.protection.is_some() && !has_gates {
            return Err(error("protect", "needs the warrant row, and would protect nothing without it"));
        }
        Ok(parsed)
    }

    /// What a config protects, whether or not it would be refused, and what is wrong with it.
    pub fn protection_of(config: &Value) -> (Option<Protection>, Option<String>) {
        match Self::parse(config, true) {
            Ok(parsed) => {
                let protection = parsed.protection.and_then(Arc::into_inner);
                let fault = protection.as_ref().and_then(Protection::fault).map(str::to_owned);
                (protection, fault)
            }
            Err(error) => (Self::protection_despite(config, &error), Some(error.to_string())),
        }
    }

    /// What a config that was refused with `error` may have been meant to protect.
    pub fn protection_despite(config: &Value, error: &ConfigError) -> Option<Protection> {
        let Some(keys) = config.as_object() else { return Protection::despite(error.to_string(), None) };
        // `protect` is the only key that takes a list.
        let meant = keys.iter().filter(|(key, value)| value.is_array() || key.to_lowercase().contains("prot"));
        let lists: Option<Vec<_>> = meant.map(|(_, value)| globs(value)).collect();
        Protection::despite(error.to_string(), lists.map(|lists| lists.concat()).as_deref())
    }
}

fn protection(value: &Value) -> Option<Protection> {
    let Some(globs) = globs(value) else {
        return Protection::despite(error("protect", "must be a list of globs").to_string(), None);
    };
    Protection::new(&globs).unwrap_or_else(|error| Protection::despite(error.to_string(), Some(&globs)))
}

/// One string may stand for a list of one, unless it is a list that YAML did not take for one.
fn globs(value: &Value) -> Option<Vec<String>> {
    match value {
        Value::Null => Some(Vec::new()),
        Value::String(glob) => (!glob.trim_start().starts_with(['[', '［', '【', '-'])).then(|| vec![glob.clone()]),
        _ => Vec::deserialize(value).ok(),
    }
}

fn read<'a, T: Deserialize<'a>>(key: &str, value: &'a Value, problem: &str) -> Result<T, ConfigError> {
    T::deserialize(value).map_err(|_| error(key, problem))
}

fn error(key: &str, problem: &str) -> ConfigError {
    ConfigError { key: key.to_owned(), problem: problem.to_owned() }
}
