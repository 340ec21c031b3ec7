//! Bytes to text, for the command line.

use napi::bindgen_prelude::Uint8Array;
use napi_derive::napi;

/// UTF-8, or UTF-16 if a byte order mark says so. The mark is dropped.
#[napi(catch_unwind)]
pub fn decode_text(bytes: Uint8Array) -> String {
    encoding_rs::UTF_8.decode(&bytes).0.into_owned()
}
