//! The user's own rules. No command here is ever run.

mod damaged;
mod despite;
mod laws;
mod matching;
mod parsing;
mod powershell;
mod searches;

use serde_json::{Value, json};
use warrant_dsh::{DSH, decode};
use warrant_policy::{Assessment, Author, Context, Files, NoFiles, Policy, RuleEffect, Rules};

/// One rule, of which `conditions` are the last lines.
fn rule(id: &str, effect: &str, conditions: &str) -> String {
    format!("[[rule]]\nid = '{id}'\neffect = '{effect}'\nwhy = 'it is so'\n{conditions}\n")
}

fn with_rules(text: &str) -> Context {
    let parsed = Rules::parse(text, Author::User, &DSH, "/home/dev");
    assert_eq!(parsed.errors, []);
    Context { rules: parsed.rules, ..crate::support::context() }
}

fn assess(context: &Context, tool: &str, arguments: Value) -> Assessment {
    Policy::default().assess(&decode(tool, arguments), context, &NoFiles)
}

const DENY: Option<RuleEffect> = Some(RuleEffect::Deny);
const ASK: Option<RuleEffect> = Some(RuleEffect::Ask);
const ALLOW: Option<RuleEffect> = Some(RuleEffect::Allow);

/// Each effect, with the commands that must get it.
type Expected<'a> = &'a [(Option<RuleEffect>, &'a [&'a str])];

#[track_caller]
fn expect(effect: &str, conditions: &str, expected: Expected) {
    expect_on(&NoFiles, &with_rules(&rule("it", effect, conditions)), "bash", expected);
}

#[track_caller]
fn expect_on(files: &dyn Files, context: &Context, tool: &str, expected: Expected) {
    let mut misses = Vec::new();
    for (effect, commands) in expected {
        for command in *commands {
            let found =
                Policy::default().assess(&decode(tool, json!({ "command": command })), context, files).rules.effect();
            misses.extend((found != *effect).then(|| format!("{command:?} gets {found:?}, not {effect:?}")));
        }
    }
    assert!(misses.is_empty(), "\n{}", misses.join("\n"));
}
