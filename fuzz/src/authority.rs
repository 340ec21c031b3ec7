//! The authority block. An input is an Issue's body.

use serde_json::Value;
use warrant_authority::task::{Authority, parse_block};

use crate::from_notepad;

pub fn check(input: &[u8]) {
    let body = &*String::from_utf8_lossy(input);
    let read = parse_block(body);

    match &read {
        Ok(keys) => {
            let keys = Value::Object(keys.clone());
            assert!(Authority::scope_of(keys.clone()).is_ok(), "what was accepted is no authority: {body:?}");
            assert!(parse_block(&block(&keys)) == read, "the keys do not read the same again: {body:?}");
        }
        // It reaches a terminal and the model.
        Err(rejection) => assert!(!rejection.message.contains(char::is_control), "not one line: {rejection:?}"),
    }

    if let Some(saved) = from_notepad(body) {
        assert!(parse_block(&saved) == read, "line endings change the meaning of {body:?}");
    }

    let fence = "`".repeat(body.matches('`').count() + 3);
    assert!(parse_block(&format!("{fence}\n{body}\n{fence}")).is_err(), "an example grants authority: {body:?}");

    let narrow = block(&serde_json::json!({ "allowedPaths": [] }));
    let appended = parse_block(&format!("{narrow}\n\n{body}"));
    assert!(appended.is_err() || appended == parse_block(&narrow), "later text changes a block: {body:?}");
}

fn block(keys: &Value) -> String {
    // In a string, `<!--` would open another comment and `-->` would end this one.
    let json = keys.to_string().replace('<', r"\u003c").replace('>', r"\u003e");
    format!("<!-- dsh-governed-workflow-authority:v1\n{json}\n-->")
}
