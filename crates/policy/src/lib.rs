//! Reads what a tool call does, and says how risky that is. Nothing here runs a command or touches the disk.
//!
//! An [`Action`] goes to a reader in `read/`, which reports through `sink.rs` to the judges in `judge/`.

mod action;
mod assessment;
pub mod bounds;
mod budget;
pub mod chinese;
mod context;
mod disk;
mod effect;
mod host;
mod judge;
mod limits;
mod read;
mod rules;
mod sink;
mod toolchain;
mod value;
mod wildcard;

pub use action::{Action, FileOperation, FileUse, Flaw, Folder, Shell, ShellCommand, ToolCall};
pub use assessment::{Assessment, Reason, Risk, Script, Span};
pub use context::{Context, Cwd, FileKind, Files, Heads, NoFiles, UnsavedWork};
pub use disk::{is_cache, is_credential_name, is_disposable, is_dotenv, may_hold_secrets};
pub use effect::{Effect, EffectKind, Extent, PathChange, Zone};
pub use host::Host;
pub use judge::globs::Globs;
pub use judge::needs::Needs;
pub use judge::protect::Protection;
pub use judge::scope::Scope;
pub use judge::shipments::Shipment;
pub use judge::user_rules::{Author, Caveat, Parsed, RuleEffect, RuleError, RuleMatch, RuleOutcome, Rules, UserRule};
pub use value::{listed, shortened};

use crate::budget::Budget;
use crate::disk::{Disk, RecentRoots};
use crate::judge::Judges;
use crate::judge::findings::Findings;
use crate::judge::patterns::{Patterns, TooSlow};
use crate::judge::user_rules::Tracker;
use crate::read::Walker;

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
        let (budget, roots) = (Budget::new(limits::CALL_BUDGET), self.roots.of(context, files));
        let disk = Disk::new(&roots, files);
        let mut judges =
            Judges::new(context, Findings::new(&self.relaxed, Tracker::start(call, &context.rules, &disk)));
        let (scripts, ends_in) = Walker::new(context, disk, &mut judges, &budget).read_call(call);
        if !self.patterns.is_empty() {
            // Each string also stands alone, so that JSON's escapes do not hide a match.
            let strings = call.arguments.as_object().into_iter().flatten().filter_map(|(_, value)| value.as_str());
            let texts = strings.map(str::to_owned).chain([call.arguments.to_string()]).collect();
            self.match_patterns(texts, &mut judges.findings, &budget);
        }
        judges.conclude(files);
        Assessment { scripts, ends_in, ..judges.findings.finish(call.command().unwrap_or_default()) }
    }

    /// The dangers in an escalation's reason: a user's pattern, or a dangerous command in backticks or quotes.
    pub fn assess_reason(&self, reason: &str, context: &Context, files: &dyn Files) -> Vec<Reason> {
        let (budget, roots) = (Budget::new(limits::REASON_BUDGET), self.roots.of(context, files));
        let mut judges = Judges::new(context, Findings::new(&self.relaxed, None));
        self.match_patterns(vec![reason.to_owned()], &mut judges.findings, &budget);
        Walker::new(context, Disk::new(&roots, files), &mut judges, &budget).read_quotations(reason);
        let reasons = judges.findings.finish("").reasons.into_iter();
        reasons.filter(|it| it.risk == Risk::Dangerous).map(|reason| Reason { span: None, ..reason }).collect()
    }

    fn match_patterns(&self, texts: Vec<String>, findings: &mut Findings, budget: &Budget) {
        match self.patterns.first_match(texts, &budget.deadline) {
            Ok(None) => {}
            Ok(Some(pattern)) => findings.report(&rules::USER_PATTERN, &pattern, Default::default()),
            Err(TooSlow) => findings.report(&rules::LIMIT_EXCEEDED, limits::SLOW_PATTERN, Default::default()),
        }
    }
}
