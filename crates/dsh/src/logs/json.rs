//! JSON as JavaScript writes it.

use once_cell::sync::Lazy;
use regex::Regex;
use serde::de::DeserializeOwned;

static SURROGATE: Lazy<Option<Regex>> = Lazy::new(|| Regex::new(r"\\u[dD][89a-fA-F][0-9a-fA-F]{2}").ok());

/// A JavaScript string that was cut in the middle of an emoji holds half of it, which no Rust string can.
pub(crate) fn parse<T: DeserializeOwned>(json: &[u8]) -> Option<T> {
    serde_json::from_slice(json).ok().or_else(|| {
        serde_json::from_str(&SURROGATE.as_ref()?.replace_all(&String::from_utf8_lossy(json), r"\ufffd")).ok()
    })
}
