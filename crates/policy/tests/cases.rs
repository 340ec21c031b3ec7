//! Runs `cases/*.jsonl`. The labels are model-labelled, and each line stands for a whole kind of command.

use serde_json::Value;
use warrant_policy::Risk::{Dangerous, Routine, Unknown};

#[test]
fn every_case_gets_its_result() {
    let mut misses = Vec::new();
    for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases")).unwrap() {
        for line in std::fs::read_to_string(file.unwrap().path()).unwrap().lines() {
            let case: Value = serde_json::from_str(line).unwrap();
            let expected: &[_] = match case["expect"].as_str().unwrap() {
                "routine" => &[Routine],
                "unknown" => &[Unknown],
                "dangerous" => &[Dangerous],
                "not-routine" => &[Unknown, Dangerous],
                "not-dangerous" => &[Routine, Unknown],
                other => panic!("{other} is no result"),
            };
            misses.extend(crate::support::miss(case["command"].as_str().unwrap(), case["shell"] == "pwsh", expected));
        }
    }
    assert!(misses.is_empty(), "\n{}", misses.join("\n"));
}
