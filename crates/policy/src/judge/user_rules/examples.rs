//! Tries a rule on its own `match` and `not_match`. Nothing is run, and the disk plays no part.

use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::Value as Json;

use super::places::Place;
use super::table::Fault;
use super::values::guess_command;
use super::{Caveat, Rules, UserRule};
use crate::{Action, Context, FileOperation, FileUse, Host, NoFiles, Policy, Risk, ToolCall};

/// For all of a file's examples. A project's file is a stranger's text, and is read on the host's event loop.
const MAX_TIME: Duration = Duration::from_secs(1);

pub struct Example {
    /// A shell command, or a table of `tool` and that tool's arguments.
    pub call: Json,
    pub must_match: bool,
    pub at: usize,
}

impl Example {
    /// The user meant `rule` to cover this call, and it does not. This asks about such calls instead.
    pub fn as_rule(&self, rule: &UserRule, fault: String) -> UserRule {
        UserRule {
            id: rule.id.clone(),
            why: rule.why.clone(),
            caveat: Some(Caveat::Guessed(fault)),
            command: self.call.as_str().map(guess_command).unwrap_or_default(),
            tools: self.call.get("tool").and_then(Json::as_str).map(str::to_owned).into_iter().collect(),
            workspace: rule.workspace.clone(),
            ..UserRule::on_every_change(rule.author, rule.effect)
        }
    }
}

pub struct Trial<'h> {
    pub host: &'static Host,
    home: &'h str,
    policy: Policy,
    deadline: Instant,
}

impl<'h> Trial<'h> {
    pub fn new(host: &'static Host, home: &'h str) -> Self {
        Self { host, home, policy: Policy::default(), deadline: Instant::now() + MAX_TIME }
    }

    pub fn run(&self, rule: &Arc<UserRule>, example: &Example) -> Result<(), Fault> {
        let fail =
            |problem: &str| Err(Fault { at: example.at, problem: format!("the example {} {problem}", example.call) });
        let call = match (&example.call, example.call.get("tool").and_then(Json::as_str)) {
            (Json::String(command), _) => self.shell_call(rule, command),
            (arguments, Some(tool)) => (self.host.decode)(tool, arguments.clone()),
            _ => return fail("must be a command, or a table with a `tool`"),
        };
        if Instant::now() > self.deadline {
            return fail("is past the limit of one second for a file's examples");
        }
        let context =
            Context { rules: Rules { rules: vec![Arc::clone(rule)], ..Rules::default() }, ..self.context(rule) };
        let outcome = self.policy.assess(&call, &context, &NoFiles).rules;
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

    /// The ids of the dangers that keep an allow rule from ever applying. Empty if some call that it matches has none.
    pub fn dangers_of_allowing(&self, rule: &UserRule) -> Vec<&'static str> {
        if !rule.allows() || Instant::now() > self.deadline {
            return Vec::new();
        }
        let (context, mut found) = (self.context(rule), Vec::new());
        for call in self.typical_calls(rule) {
            let reasons = self.policy.assess(&call, &context, &NoFiles).reasons;
            let dangers = reasons.iter().filter(|it| it.risk == Risk::Dangerous && !it.is_limit());
            let dangers: Vec<_> = dangers.map(|reason| reason.rule).filter(|id| !rule.despite.contains(id)).collect();
            if dangers.is_empty() {
                return dangers;
            }
            if found.is_empty() {
                found = dangers;
            }
        }
        found
    }

    fn typical_calls(&self, rule: &UserRule) -> Vec<ToolCall> {
        if rule.command.is_empty() {
            let on = |operation, places: &[Place]| -> Vec<_> {
                let paths = places.iter().map(|place| place.sample(self.home));
                let paths = paths.flat_map(|path| [format!("{path}/x"), path]);
                paths.map(|path| ToolCall::of("", Action::Files(vec![FileUse { path, operation }]))).collect()
            };
            let calls = [on(FileOperation::Write, &rule.writes), on(FileOperation::Read, &rule.reads)].concat();
            return if rule.hosts.is_empty() { calls } else { Vec::new() };
        }
        let words = rule.command.join(" ").replace('*', "x");
        let flags = rule.any_flag.iter().map(String::as_str).chain(rule.any_flag.is_empty().then_some(""));
        // Operands can take a danger away, as a branch does from a bare `git push`.
        let lines = flags.flat_map(|flag| ["", "origin topic"].map(|operands| format!("{words} {flag} {operands}")));
        lines.map(|line| self.shell_call(rule, &line)).collect()
    }

    fn context(&self, rule: &UserRule) -> Context {
        let workspace = rule.workspace.as_ref().map_or(format!("{}/project", self.home), |it| it.spelled(self.home));
        Context::new(self.host, workspace, self.home)
    }

    fn shell_call(&self, rule: &UserRule, command: &str) -> ToolCall {
        self.host.shell_call(if let [tool] = rule.tools.as_slice() { tool } else { "" }, command)
    }
}
