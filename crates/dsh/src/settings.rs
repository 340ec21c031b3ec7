//! The parts of the rows' config that depend on how DSH works.

use serde_json::Value;
use warrant_authority::config::error;
use warrant_authority::task::Issue;
use warrant_engine::{ConfigError, DEFAULT_PRESET, Engine, Settings};

/// DSH keeps a variable from an agent's commands only if its name has one of these.
const SECRET_WORDS: [&str; 4] = ["TOKEN", "KEY", "SECRET", "PASSWORD"];

/// Reads the config of the `governed-workflow-github` row. A bad `tokenEnv` is not repeated, as it may be the token.
pub fn github_issue(config: &Value) -> Result<Issue, ConfigError> {
    let is_hidden = |name: &str| {
        name.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_')
            && SECRET_WORDS.iter().any(|word| name.contains(word))
    };
    if config.get("tokenEnv").is_some_and(|name| !name.is_null() && !name.as_str().is_some_and(is_hidden)) {
        let problem = "must be a variable's name in capitals, with TOKEN, KEY, SECRET or PASSWORD in it; \
                       DSH shows other variables to the agent";
        return Err(error("tokenEnv", problem));
    }
    Issue::from_config(config)
}

/// `presets` are those that the user's table defines. Bad config changes nothing.
pub fn enable_auto_tier(engine: &mut Engine, config: &Value, presets: &[String]) -> Result<(), ConfigError> {
    let mut settings = Settings::parse(config)?;
    let notices = adapt(&mut settings, presets);
    engine.enable_auto_tier(settings)?;
    notices.into_iter().for_each(|notice| engine.warn(notice));
    Ok(())
}

/// Returns what the user should know, which is nothing until DSH has a table.
fn adapt(settings: &mut Settings, presets: &[String]) -> Vec<String> {
    let mut notices = Vec::new();
    if presets.is_empty() {
        return notices;
    }
    if settings.preset_name == "auto" && !presets.contains(&settings.preset_name) {
        settings.preset_name = DEFAULT_PRESET.to_owned();
        notices.push(format!(
            "presetName: there is no preset `auto`, so `{DEFAULT_PRESET}` is used. Remove the key, and change \
                 permission.defaultPreset in settings.yaml if it says `auto`."
        ));
    }
    if !presets.contains(&settings.preset_name) {
        notices.push(format!(
            "presetName: there is no preset `{}`, so no session is in the Auto tier. The presets are: {}.",
            settings.preset_name,
            presets.join(", ")
        ));
    }
    // The replaced plugin let this key replace its own list, and some users set it to `[]` for that.
    if settings.danger_patterns.is_some() {
        notices.push(
            "dangerPatterns: these add to the built-in rules and replace none. To stop treating a rule as \
                 dangerous, list it in relaxedRules."
                .to_owned(),
        );
    }
    notices
}
