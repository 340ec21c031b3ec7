//! The config of the `hook-dsh-workspace-approve` row.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Deserializer};
use serde_json::Value;
use warrant_authority::config::{self, error};
use warrant_policy::{ConfigError, Protection};

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct ExactConfig {
    /// Whether bindings are stored, and follow their files. `protect` holds either way.
    pub enabled: bool,
    pub log: bool,
    #[serde(deserialize_with = "config::text")]
    pub log_file: String,
    #[serde(deserialize_with = "config::text")]
    pub domain: String,
    #[serde(deserialize_with = "config::whole::<1, { u32::MAX as u64 }, _, _>")]
    pub max_bindings: u32,
    pub require_constraints: bool,
    /// `None` if no glob is listed. A list with a fault is not refused: it protects all that it may have meant.
    #[serde(rename = "protect", deserialize_with = "protection")]
    pub protection: Option<Arc<Protection>>,
    /// Tells other plugins which operations want an approval. It refuses nothing.
    pub policy: BTreeMap<String, String>,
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
            policy: BTreeMap::new(),
        }
    }
}

impl ExactConfig {
    /// Null stands for the default, of one key or of all. `protect` is refused without gates to enforce it.
    pub fn parse(config: &Value, has_gates: bool) -> Result<Self, ConfigError> {
        let parsed: Self = config::read(config)?;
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

fn protection<'de, D: Deserializer<'de>>(value: D) -> Result<Option<Arc<Protection>>, D::Error> {
    let protection = match globs(&Value::deserialize(value)?) {
        Some(globs) => Protection::new(&globs).unwrap_or_else(|it| Protection::despite(it.to_string(), Some(&globs))),
        None => Protection::despite(error("protect", "must be a list of globs").to_string(), None),
    };
    Ok(protection.map(Arc::new))
}

/// One string may stand for a list of one, unless it is a list that YAML did not take for one.
fn globs(value: &Value) -> Option<Vec<String>> {
    match value {
        Value::Null => Some(Vec::new()),
        Value::String(glob) => (!glob.trim_start().starts_with(['[', '［', '【', '-'])).then(|| vec![glob.clone()]),
        _ => Vec::deserialize(value).ok(),
    }
}
