//! The rules file. An input is its text.

use serde_json::json;
use warrant_dsh::{DSH, decode};
use warrant_policy::{Assessment, Author, Context, NoFiles, Parsed, Policy, RuleEffect, Rules};

use crate::from_notepad;

const HOME: &str = "/home/dev";

/// Calls for the rules to match: routine, unknown, and with a neighbour that no rule can know.
const COMMANDS: &[&str] = &[
    "cd src && env CI=1 git push -u origin fix",
    "terraform plan > plan.txt; curl https://example.com/a -o /srv/a",
    "cat ~/notes/a.md | python3 tools/fix.py --all",
];
const DANGERS: &[&str] = &["git push --force origin main", "terraform plan >> ~/.bashrc"];

pub fn check(input: &[u8]) {
    let text = &*String::from_utf8_lossy(input);
    let parsed = Rules::parse(text, Author::User, &DSH, HOME);
    let allows = |parsed: &Parsed| parsed.rules.iter().any(|rule| rule.effect == RuleEffect::Allow);

    let lines = 1..=text.split('\n').count();
    assert!(parsed.errors.iter().all(|error| lines.contains(&error.line)), "an error names no line of {text:?}");
    assert!(parsed.errors.is_empty() || !allows(&parsed), "a broken file allows: {text:?}");
    assert!(!allows(&Rules::parse(text, Author::Project, &DSH, HOME)), "a project's file allows: {text:?}");

    assert!(parsed.errors.is_empty() || !parsed.is_blank || parsed.rules.iter().len() > 0, "{text:?} lapses unseen");

    // An example is assessed against the clock, so only the rules that it cannot change are compared.
    if let Some(saved) = from_notepad(text).filter(|_| parsed.examples == 0) {
        let objecting = |parsed: &Parsed| -> Vec<_> {
            parsed.rules.iter().filter(|rule| rule.effect != RuleEffect::Allow).cloned().collect()
        };
        let saved = Rules::parse(saved.trim_start_matches('\u{FEFF}'), Author::User, &DSH, HOME);
        assert!(objecting(&saved) == objecting(&parsed), "line endings change the meaning of {text:?}");
    }

    if parsed.rules.iter().len() > 0 {
        rules_keep_their_bounds(&parsed.rules, text);
    }
}

fn rules_keep_their_bounds(rules: &Rules, text: &str) {
    for command in COMMANDS {
        let (with, without) = (assess(command, rules), assess(command, &Rules::default()));
        let was_late = [&with, &without].iter().flat_map(|it| &it.reasons).any(|it| it.is_limit());
        assert!(was_late || with.risk() == without.risk(), "the risk of {command:?} is changed by {text:?}");
    }
    // Law 4.
    for command in DANGERS {
        assert!(assess(command, rules).rules.effect() != Some(RuleEffect::Allow), "{command:?} is allowed by {text:?}");
    }
}

fn assess(command: &str, rules: &Rules) -> Assessment {
    let workspace = format!("{HOME}/project");
    let context = Context { rules: rules.clone(), ..Context::new(&DSH, workspace, HOME) };
    Policy::default().assess(&decode("bash", json!({ "command": command })), &context, &NoFiles)
}
