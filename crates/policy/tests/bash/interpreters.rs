//! The same comparison for the Python and the JavaScript that bash hands to the real interpreters.
//!
//! `CODE_SCRIPTS` and `CODE_SEED` set the length and the seed of a run.

use proptest::test_runner::{RngAlgorithm, TestRng};

use super::Comparison;
use crate::support::grammar::Grammar;

fn compare(program: &str, own_path: [&str; 2], grammar: &str) {
    let setting = |name, default| std::env::var(name).map_or(default, |text| text.parse::<usize>().unwrap());
    let (count, seed) = (setting("CODE_SCRIPTS", 100), setting("CODE_SEED", 1));
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &(seed as u64).to_le_bytes().repeat(4));
    let (grammar, mut comparison) = (Grammar::parse(grammar), Comparison::new());
    comparison.scratch.install(program, own_path);

    for _ in 0..count {
        comparison.compare(&format!("{program} - <<'END'\n{}\nEND", indented(&grammar.script(&mut random))));
    }

    let Comparison { routine, calls, writes, .. } = comparison;
    println!("{count} {program} scripts, {routine} routine, which ran {calls} commands and wrote {writes} files");
    comparison.assert_nothing_unseen();
    assert!(routine * 3 > count && calls > 0 && writes > 2 * routine, "too little was compared");
}

/// Turns each `⟦ ⟧` into an indented block.
fn indented(script: &str) -> String {
    let (mut text, mut depth) = (String::new(), 0);
    for character in script.chars() {
        depth = depth + usize::from(character == '⟦') - usize::from(character == '⟧');
        match character {
            '⟦' | '\n' => text.extend(["\n", &"  ".repeat(depth)]),
            '⟧' => {}
            other => text.push(other),
        }
    }
    text
}

#[test]
fn routine_python_does_nothing_unseen() {
    compare("python3", ["-c", "import sys; print(sys.executable)"], include_str!("python.toml"));
}

#[test]
fn routine_javascript_does_nothing_unseen() {
    compare("node", ["-p", "process.execPath"], include_str!("javascript.toml"));
}
