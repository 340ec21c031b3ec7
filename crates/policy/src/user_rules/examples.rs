//! Tries a rule on its own `match` and `not_match`. Nothing is run, and the disk plays no part.

use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::{Value as Json, json};
use toml::Spanned;

use super::parse::Fault;
use super::{Rules, UserRule};
use crate::{Context, NoFiles, Policy, rules};

/// For all of a file's examples. A project's file is a stranger's text, and is read on the host's event loop.
const MAX_TIME: Duration = Duration::from_secs(1);

pub struct Example {
    /// A shell command, or a table of `tool` and that tool's arguments.
    pub call: Json,
    pub must_match: bool,
    pub span: Range<usize>,
}

pub struct Trial<'h> {
    home: &'h str,
    policy: Policy,
    deadline: Instant,
}

impl<'h> Trial<'h> {
    pub fn new(home: &'h str) -> Self {
        Self { home, policy: Policy::default(), deadline: Instant::now() + MAX_TIME }
    }

    pub fn run(&self, rule: &Arc<UserRule>, example: &Example) -> Result<(), Fault> {
        let fail =
            |problem: &str| Err(Spanned::new(example.span.clone(), format!("the example {} {problem}", example.call)));
        let (tool, arguments) = match (&example.call, example.call.get("tool").and_then(Json::as_str)) {
            (Json::String(command), _) => {
                (if rule.tools == ["pwsh"] { "pwsh" } else { "bash" }, json!({ "command": command }))
            }
            (arguments, Some(tool)) => (tool, arguments.clone()),
            _ => return fail("must be a command, or a table with a `tool`"),
        };
        if Instant::now() > self.deadline {
            return fail("is past the limit of one second for a file's examples");
        }
        let context = Context {
            workspace: rule.workspace.as_ref().map_or(format!("{}/project", self.home), |it| it.spelled(self.home)),
            home: self.home.to_owned(),
            rules: Rules { rules: vec![Arc::clone(rule)], ..Rules::default() },
            ..Context::default()
        };
        let assess = || self.policy.assess(tool, &arguments, &context, &NoFiles);
        // One stall of the machine must not break a file until its next edit.
        let first = Some(assess()).filter(|it| it.reasons.iter().all(|reason| reason.rule != rules::LIMIT_EXCEEDED.id));
        let outcome = first.unwrap_or_else(assess).rules;
        match outcome.matches.first() {
            None if example.must_match => fail(&format!("does not match the rule `{}`", rule.id)),
            // An allow rule that leaves a part of the call uncovered has no effect on it.
            Some(_) if example.must_match && outcome.effect().is_none() => {
                fail(&format!("is dangerous, or has a part that the rule `{}` does not cover", rule.id))
            }
            Some(found) if !example.must_match && outcome.effect().is_some() => {
                let verb = if found.is_certain { "matches" } else { "may match" };
                fail(&format!("{verb} the rule `{}`, and is listed in `not_match`", rule.id))
            }
            _ => Ok(()),
        }
    }
}
