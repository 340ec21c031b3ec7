//! Bytes to text, for the command line.

use napi::bindgen_prelude::Uint8Array;
use napi_derive::napi;

/// UTF-8, or UTF-16 if a byte order mark says so. The mark is dropped.
#[napi(catch_unwind)]
pub fn decode_text(bytes: Uint8Array) -> String {
    encoding_rs::UTF_8.decode(&bytes).0.into_owned()
}

/// For a large string. V8's own conversion takes several times as long. A lone surrogate becomes U+FFFD.
pub(crate) fn from_utf16(units: &[u16]) -> String {
    let mut text = "\0".repeat(units.len() * 3);
    let length = encoding_rs::mem::convert_utf16_to_str(units, &mut text);
    text.truncate(length);
    text
}

pub(crate) fn to_utf16(text: &str) -> Vec<u16> {
    let mut units = vec![0; text.len()];
    let length = encoding_rs::mem::convert_str_to_utf16(text, &mut units);
    units.truncate(length);
    units
}
