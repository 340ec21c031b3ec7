//! What the laws of both shells are tested with.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};
use warrant_policy::Assessment;

/// Punctuation, control characters, wide characters, PowerShell's other dashes and quotes, and the policy's markers.
const NOISE: &str = r#"[ -/:-@\[-`{-~\n\r\x00é😀–“’\u{FFFE}\u{FFFF}]{0,3}"#;

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// The commands in files of cases.
pub fn commands_in(files: &[&str]) -> Vec<String> {
    let command =
        |line| serde_json::from_str::<serde_json::Value>(line).unwrap()["command"].as_str().unwrap().to_owned();
    files.iter().flat_map(|file| file.lines()).map(command).collect()
}

/// One of the commands, with noise put into it.
pub fn garbled(commands: Vec<String>) -> impl Strategy<Value = String> {
    (select(commands), prop::collection::vec((any::<Index>(), NOISE), 0..6)).prop_map(|(command, edits)| {
        let mut characters: Vec<char> = command.chars().collect();
        for (place, noise) in edits {
            let index = place.index(characters.len() + 1);
            characters.splice(index..index, noise.chars());
        }
        characters.into_iter().collect()
    })
}

pub fn spans_lie_in(command: &str, assessment: &Assessment) -> bool {
    let length = command.encode_utf16().count();
    let spans = assessment.reasons.iter().map(|it| it.span).chain(assessment.effects.iter().map(|it| it.span));
    spans.flatten().all(|span| span.start < span.end && span.end <= length)
}
