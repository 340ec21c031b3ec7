//! The user's own rules. `docs/rules.md` describes their files.
//!
//! Matching leans one way. A deny or ask rule takes any spelling, and asks where it cannot tell. An allow rule takes
//! only what is certain.

mod commands;
mod examples;
mod fit;
mod hooks;
mod hosts;
mod parse;
mod places;
mod tracker;

use std::sync::Arc;

pub use parse::{Author, RuleError};
use places::Place;
pub(crate) use tracker::Tracker;

use crate::Span;

/// Mildest first, so `max` picks the strictest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum RuleEffect {
    Allow,
    Ask,
    Deny,
}

impl RuleEffect {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Allow => "allow",
            Self::Ask => "ask",
            Self::Deny => "deny",
        }
    }
}

/// One `[[rule]]`. Each condition that it gives must hold, except that `writes`, `reads` and `hosts` are alternatives.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UserRule {
    pub id: String,
    pub author: Author,
    pub effect: RuleEffect,
    pub why: String,
    /// Empty if the rule gives none.
    pub instead: String,
    command: Vec<String>,
    any_flag: Vec<String>,
    tools: Vec<String>,
    writes: Vec<Place>,
    reads: Vec<Place>,
    hosts: Vec<String>,
    workspace: Option<Place>,
}

impl UserRule {
    fn allows(&self) -> bool {
        self.effect == RuleEffect::Allow
    }

    fn is_for(&self, tool: &str) -> bool {
        self.tools.is_empty() || self.tools.iter().any(|wanted| fit::is_like(wanted, tool))
    }

    fn names_places(&self) -> bool {
        !(self.writes.is_empty() && self.reads.is_empty() && self.hosts.is_empty())
    }
}

/// The rules in force for a call.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Rules {
    rules: Vec<Arc<UserRule>>,
    /// Why a file cannot be used. While one cannot, nothing is allowed automatically.
    faults: Vec<String>,
    /// The files that they come from, which a call may not change unasked.
    sources: Vec<String>,
}

/// What a rules file holds.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Parsed {
    /// With an error in the file, only those that could be read, and that deny or ask.
    pub rules: Rules,
    /// In the order of their lines.
    pub errors: Vec<RuleError>,
    /// How many examples were run.
    pub examples: usize,
}

impl Rules {
    /// Under `$DSH_HOME`.
    pub const USER_FILE: &str = "warrant/rules.toml";
    /// Under the workspace.
    pub const PROJECT_FILE: &str = ".dsh/warrant.toml";

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &UserRule> {
        self.rules.iter().map(|rule| &**rule)
    }

    pub fn faults(&self) -> &[String] {
        &self.faults
    }

    pub fn extend(&mut self, other: &Self) {
        self.rules.extend(other.rules.iter().cloned());
        self.faults.extend(other.faults.iter().cloned());
        self.sources.extend(other.sources.iter().cloned());
    }

    /// Adds the deny and ask rules of an earlier version of the same file.
    pub fn fall_back_on(&mut self, earlier: &Self) {
        let lost: Vec<_> =
            earlier.rules.iter().filter(|it| !it.allows() && !self.rules.contains(it)).cloned().collect();
        self.rules.extend(lost);
    }

    /// Notes the file that they come from.
    pub fn kept_in(mut self, path: &str) -> Self {
        self.sources.push(path.to_owned());
        self
    }

    /// For a call that could not be read, and so may match any rule.
    pub fn on_unread(&self, tool: &str) -> RuleOutcome {
        let objecting = self.rules.iter().filter(|rule| !rule.allows() && rule.is_for(tool));
        let matches = objecting.map(|rule| RuleMatch { rule: Arc::clone(rule), is_certain: false, span: None });
        RuleOutcome { matches: matches.collect(), is_covered: false, is_broken: !self.faults.is_empty() }
    }

    /// What is left of these rules while their file is broken: those that deny or ask.
    pub fn broken(mut self, fault: String) -> Self {
        self.rules.retain(|rule| !rule.allows());
        self.faults.push(fault);
        self
    }
}

/// A rule that bears on a call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RuleMatch {
    pub rule: Arc<UserRule>,
    /// False if it rests on something that the text does not show.
    pub is_certain: bool,
    pub span: Option<Span>,
}

impl RuleMatch {
    /// A deny rule that only may match asks.
    pub fn effect(&self) -> RuleEffect {
        if self.is_certain { self.rule.effect } else { RuleEffect::Ask }
    }

    /// Completes "this call…".
    pub fn message(&self) -> String {
        let verb = if self.is_certain { "matches" } else { "may match" };
        let UserRule { author, effect, why, .. } = &*self.rule;
        format!("{verb} the {}'s {} rule: {}", author.as_str(), effect.as_str(), why.trim_end_matches('.'))
    }
}

/// What the rules say of one call. It leaves the risk as it is.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RuleOutcome {
    /// One for each rule: strictest first, then by id.
    pub matches: Vec<RuleMatch>,
    /// An allow rule matches, and allow rules cover every part that is not routine.
    pub is_covered: bool,
    /// A rules file is broken.
    pub is_broken: bool,
}

impl RuleOutcome {
    /// The strictest effect. It is `Allow` only if the whole call is covered.
    pub fn effect(&self) -> Option<RuleEffect> {
        let strictest = self.matches.iter().map(RuleMatch::effect).max();
        strictest.filter(|effect| *effect != RuleEffect::Allow || self.is_covered && !self.is_broken)
    }

    /// The matches that have that effect.
    pub fn deciding(&self) -> impl Iterator<Item = &RuleMatch> {
        let effect = self.effect();
        self.matches.iter().filter(move |found| Some(found.effect()) == effect)
    }

    /// The same, unless they allow.
    pub fn objections(&self) -> impl Iterator<Item = &RuleMatch> {
        self.deciding().filter(|found| !found.rule.allows())
    }
}
