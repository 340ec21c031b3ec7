//! Reads a config with serde, and words a fault for the user who wrote it.
//!
//! A fault names its key and never repeats the value, which may be a token that was put in the wrong place.

use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value, json};
use warrant_policy::ConfigError;

use crate::wording::visible;

const MAX_KEY_CHARS: usize = 100;
const UNKNOWN_KEY: &str = "is not a known key";

/// Null stands for the default, of one key or of all.
pub fn read<T: DeserializeOwned>(config: &Value) -> Result<T, ConfigError> {
    let mut keys = match config {
        Value::Null => Map::new(),
        Value::Object(keys) => keys.clone(),
        _ => return Err(error("config", "must be an object")),
    };
    // An unknown key is refused even if it is null: YAML reads `{enforce:always}`, with no space, as such a key.
    let is_unknown = |key: &str| read_as_is::<T>(&json!({ key: null })).is_err_and(|it| it.problem == UNKNOWN_KEY);
    keys.retain(|key, value| !value.is_null() || is_unknown(key));
    read_as_is(&Value::Object(keys))
}

pub(crate) fn read_as_is<T: DeserializeOwned>(object: &Value) -> Result<T, ConfigError> {
    serde_path_to_error::deserialize(object).map_err(|fault| {
        let (key, message) = (visible(&fault.path().to_string(), MAX_KEY_CHARS), fault.inner().to_string());
        if let Some(missing) = message.strip_prefix("missing field ") {
            return error(missing.trim_matches('`'), "is required");
        }
        match message.rsplit_once(", expected ").map(|(_, expected)| expected) {
            _ if message.starts_with("unknown field ") => error(&key, UNKNOWN_KEY),
            Some("a boolean") => error(&key, "must be true or false"),
            Some("a sequence") => error(&key, "must be a list of strings"),
            Some("a map") => error(&key, "must be an object"),
            Some("string or map") => error(&key, "must be a string"),
            Some(expected) => error(&key, &format!("must be {expected}")),
            None => error(&key, &message),
        }
    })
}

pub fn error(key: &str, problem: &str) -> ConfigError {
    ConfigError { key: key.to_owned(), problem: problem.to_owned() }
}

/// For `deserialize_with`: a string that is not blank.
pub fn text<'de, D: Deserializer<'de>, T: From<String>>(value: D) -> Result<T, D::Error> {
    checked(value, |text: &String| !text.trim().is_empty(), "must be a string that is not blank").map(T::from)
}

/// For `deserialize_with`: a whole number from `MIN` to `MAX`.
pub fn whole<'de, const MIN: u64, const MAX: u64, D, T>(value: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: Deserialize<'de> + Copy + Into<u64>,
{
    let problem = format!("must be a whole number from {MIN} to {MAX}");
    checked(value, |number: &T| (MIN..=MAX).contains(&(*number).into()), &problem)
}

/// The same, for a key that has no default.
pub fn optional_whole<'de, const MIN: u64, const MAX: u64, D: Deserializer<'de>>(
    value: D,
) -> Result<Option<u64>, D::Error> {
    whole::<MIN, MAX, _, _>(value).map(Some)
}

/// Fails with `problem` if the value is of another type, or is not valid.
pub(crate) fn checked<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    value: D,
    is_valid: impl Fn(&T) -> bool,
    problem: &str,
) -> Result<T, D::Error> {
    T::deserialize(value).ok().filter(is_valid).ok_or_else(|| D::Error::custom(problem))
}
