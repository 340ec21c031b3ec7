//! Reads what a tool call does, and says how risky that is. Nothing here runs a command or touches the disk.

mod action;
mod assessment;
mod catalogue;
pub mod chinese;
mod context;
mod findings;
mod globs;
mod grammars;
mod host;
mod limits;
mod paths;
mod patterns;
mod protection;
mod rules;
mod scope;
mod typing;
mod user_rules;
mod value;
mod violations;
mod walk;
mod wildcard;

use std::time::Instant;

pub use action::{Action, FileOperation, FileUse, Flaw, Folder, Shell, ShellCommand, ToolCall};
pub use assessment::{Assessment, Effect, EffectKind, Reason, Risk, Script, Span, Zone};
pub use context::{Context, Cwd, FileKind, Files, NoFiles};
pub use globs::Globs;
pub use host::Host;
pub use protection::Protection;
pub use scope::Scope;
pub use user_rules::{Author, Caveat, Parsed, RuleEffect, RuleError, RuleMatch, RuleOutcome, Rules, UserRule};

use crate::findings::Findings;
use crate::paths::{Disk, RecentRoots};
use crate::patterns::{Patterns, TooSlow};
use crate::user_rules::Tracker;
use crate::walk::{State, Walker};

/// The keys of the `auto-approve` row that bear on risk.
#[derive(Clone, Debug, Default)]
pub struct Config {
    pub relaxed_rules: Vec<String>,
    pub danger_patterns: Vec<String>,
    pub extra_danger_patterns: Vec<String>,
}

#[derive(Debug, thiserror::Error)]
#[error("{key}: {problem}")]
pub struct ConfigError {
    /// As the user spells it, such as `extraDangerPatterns[2]`.
    pub key: String,
    pub problem: String,
}

#[derive(Debug, Default)]
pub struct Policy {
    relaxed: Vec<&'static str>,
    patterns: Patterns,
    roots: RecentRoots,
}

impl Policy {
    pub fn new(config: &Config) -> Result<Self, ConfigError> {
        let relax = |(index, id): (usize, &String)| match rules::by_id(id) {
            Some(rule) if rule.risk == Risk::Dangerous && !rule.fixed => Ok(rule.id),
            found => {
                let problem = if found.is_some() { "cannot be relaxed" } else { "is not the id of a rule" };
                Err(ConfigError { key: format!("relaxedRules[{index}]"), problem: format!("{id:?} {problem}") })
            }
        };
        Ok(Self {
            relaxed: config.relaxed_rules.iter().enumerate().map(relax).collect::<Result<_, _>>()?,
            patterns: Patterns::new(&[
                ("dangerPatterns", &config.danger_patterns),
                ("extraDangerPatterns", &config.extra_danger_patterns),
            ])?,
            roots: RecentRoots::default(),
        })
    }

    /// Judges one call. Returns for any input.
    pub fn assess(&self, call: &ToolCall, context: &Context, files: &dyn Files) -> Assessment {
        let deadline = Instant::now() + limits::MAX_TIME;
        let roots = self.roots.of(context, files);
        let (mut walker, mut state) = self.start(context, Disk::new(&roots, files), deadline);
        walker.findings.tracker = Tracker::start(call, &context.rules, &walker.disk);
        walker.tool_call(call, &mut state);
        if !self.patterns.is_empty() {
            // Each string also stands alone, so that JSON's escapes do not hide a match.
            let strings = call.arguments.as_object().into_iter().flatten().filter_map(|(_, value)| value.as_str());
            let texts = strings.map(str::to_owned).chain([call.arguments.to_string()]).collect();
            self.match_patterns(texts, &mut walker.findings, deadline);
        }
        if context.protection.is_some() {
            walker.findings.protect_by_reasons();
            walker.name_fault_of_protection();
        }
        if context.scope.is_some() {
            walker.findings.violate_by_reasons();
        }
        let command = call.command().unwrap_or_default();
        walker.findings.finish(command, state.cwd.map(|cwd| walker.disk.native(&cwd).into_owned()))
    }

    /// The dangers in an escalation's reason: a user's pattern, or a dangerous command in backticks or quotes.
    pub fn assess_reason(&self, reason: &str, context: &Context, files: &dyn Files) -> Vec<Reason> {
        let deadline = Instant::now() + limits::MAX_REASON_TIME;
        let roots = self.roots.of(context, files);
        let (mut walker, state) = self.start(context, Disk::new(&roots, files), deadline);
        self.match_patterns(vec![reason.to_owned()], &mut walker.findings, deadline);
        for command in quotations(reason) {
            if walker.step() {
                walker.judge(command, state.clone());
                if walker.disk.is_windows() {
                    walker.judge_powershell(command, state.clone());
                }
            }
        }
        let reasons = walker.findings.finish("", None).reasons.into_iter();
        reasons.filter(|it| it.risk == Risk::Dangerous).map(|reason| Reason { span: None, ..reason }).collect()
    }

    fn start<'a>(&'a self, context: &'a Context, disk: Disk<'a>, deadline: Instant) -> (Walker<'a>, State) {
        let mut walker = Walker::new(context, disk, Findings::new(&self.relaxed), deadline);
        let cwd = match &context.cwd {
            Cwd::Workspace => Some(walker.disk.workspace.clone()),
            Cwd::At(path) => Some(paths::normalize(&walker.disk.absolute(Some(&walker.disk.workspace), path))),
            Cwd::Lost => None,
        };
        if let Some(root) = [&context.workspace, &context.home].into_iter().find(|root| !walker.disk.is_root(root)) {
            walker.report(&rules::PLATFORM_UNSUPPORTED, root);
        }
        (walker, State { cwd: cwd.map(Into::into), ..State::default() })
    }

    fn match_patterns(&self, texts: Vec<String>, findings: &mut Findings, deadline: Instant) {
        match self.patterns.first_match(texts, deadline) {
            Ok(None) => {}
            Ok(Some(pattern)) => findings.report(&rules::USER_PATTERN, &pattern, Default::default()),
            Err(TooSlow) => findings.report(&rules::LIMIT_EXCEEDED, limits::SLOW_PATTERN, Default::default()),
        }
    }
}

/// What stands between each quote and the next. Apostrophes make it unsure which ones open, so all are tried.
fn quotations(text: &str) -> impl Iterator<Item = &str> {
    let marks: [&[char]; 6] = [&['`'], &['"'], &['\''], &['“', '”'], &['‘', '’'], &['「', '」']];
    marks.into_iter().flat_map(move |mark| {
        let quoted = text.rsplit_once(mark).map_or("", |(before_last, _)| before_last);
        quoted.split(mark).skip(1).filter(|piece| !piece.trim().is_empty())
    })
}
