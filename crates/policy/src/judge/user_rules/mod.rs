//! The user's own rules. `docs/rules.md` describes their files.
//!
//! Matching leans one way. A deny or ask rule takes any spelling, and asks where it cannot tell. An allow rule takes
//! only what is certain.

mod commands;
mod events;
mod examples;
mod fields;
mod fit;
mod hosts;
mod parse;
mod places;
mod salvage;
mod table;
mod tracker;
mod values;
mod versions;

use std::sync::Arc;

pub use parse::{Author, RuleError};
use places::Place;
use serde::Serialize;
pub(crate) use tracker::Tracker;

use crate::Span;
use crate::disk::{Access, Disk, Target};

/// Mildest first, so `max` picks the strictest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::IntoStaticStr, ts_rs::TS)]
#[strum(serialize_all = "lowercase", const_into_str)]
#[serde(rename_all = "lowercase")]
pub enum RuleEffect {
    Allow,
    #[default]
    Ask,
    Deny,
}

/// Why a rule is not simply what its file says. A fault reads like "line 3: the rule needs `id`".
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Caveat {
    /// It has a fault that leaves its meaning clear, so it holds in full.
    Flawed(String),
    /// It has a fault that does not. It stands for what may have been meant, and asks.
    Guessed(String),
    /// Its file no longer has it, and the user has not accepted that. It asks.
    Removed,
}

/// One `[[rule]]`. Each condition that it gives must hold, except that `writes`, `reads` and `hosts` are alternatives.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct UserRule {
    pub id: String,
    pub author: Author,
    pub effect: RuleEffect,
    /// This and `instead` are empty if the rule gives none.
    pub why: String,
    pub instead: String,
    pub caveat: Option<Caveat>,
    /// Empty until [`Rules::kept_in`] has named it.
    pub file: String,
    line: usize,
    /// The way from the workspace to the folder that relative paths start in, such as `../`.
    base: String,
    /// For an allow rule, the ids of the dangers that every call it matches has.
    dangers: Vec<&'static str>,
    command: Vec<String>,
    any_flag: Vec<String>,
    tools: Vec<String>,
    writes: Vec<Place>,
    reads: Vec<Place>,
    hosts: Vec<String>,
    workspace: Option<Place>,
    /// For an allow rule, the folders that are opened to a call that it matches.
    writable: Vec<String>,
    /// For an allow rule: such a call runs with no sandbox.
    full_access: bool,
    /// For an allow rule, the ids of the dangers that it allows too.
    despite: Vec<&'static str>,
}

impl UserRule {
    /// A rule with no condition, which is what is left of one that cannot be made out.
    fn on_every_change(author: Author, effect: RuleEffect) -> Self {
        Self { author, effect, ..Self::default() }
    }

    fn is_on_every_change(&self) -> bool {
        self.command.is_empty() && self.tools.is_empty() && !self.names_places()
    }

    fn only_asks(&self) -> bool {
        matches!(self.caveat, Some(Caveat::Guessed(_) | Caveat::Removed))
    }

    fn effect_now(&self) -> RuleEffect {
        if self.only_asks() { RuleEffect::Ask } else { self.effect }
    }

    pub fn is_guessed(&self) -> bool {
        matches!(self.caveat, Some(Caveat::Guessed(_)))
    }

    /// Its caveat, for a person.
    pub fn remark(&self) -> Option<String> {
        Some(match self.caveat.as_ref()? {
            Caveat::Flawed(fault) | Caveat::Guessed(fault) => format!("{}: {fault}", self.file),
            Caveat::Removed => format!(
                "{}: the rule `{}` was removed or loosened, and asks until the user runs `dsh-warrant rules accept`",
                self.file, self.id
            ),
        })
    }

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
    /// With an error in the file, only those that deny or ask, as far as they can be made out.
    pub rules: Rules,
    /// In the order of their lines.
    pub errors: Vec<RuleError>,
    /// How many examples were run.
    pub examples: usize,
    /// It has nothing that looks like a rule.
    pub is_blank: bool,
}

impl Rules {
    /// In the host's home.
    pub const USER_FILE: &str = "warrant/rules.toml";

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

    /// Notes the file that they come from.
    pub fn kept_in(mut self, path: &str) -> Self {
        self.rules.iter_mut().for_each(|rule| path.clone_into(&mut Arc::make_mut(rule).file));
        self.sources.push(path.to_owned());
        self
    }

    /// Makes their relative paths start this many folders above the workspace.
    pub fn starting_above(mut self, levels: usize) -> Self {
        for rule in self.rules.iter_mut().map(Arc::make_mut) {
            rule.base = "../".repeat(levels);
            rule.writes.iter_mut().chain(&mut rule.reads).for_each(|place| place.start_in(&rule.base));
        }
        self
    }

    /// A part of the file could not be read, for this reason. It may hold any rule, so every change is asked about.
    pub fn with_unread_part(mut self, author: Author, fault: String) -> Self {
        let (id, caveat) = ("unreadable".to_owned(), Some(Caveat::Guessed(fault)));
        self.rules.retain(|rule| !rule.is_on_every_change());
        self.rules.push(Arc::new(UserRule { id, caveat, ..UserRule::on_every_change(author, RuleEffect::Ask) }));
        self
    }

    /// The file and the error of each allow rule that can never apply. `relaxed` is the config's `relaxedRules`.
    pub fn never_applying(&self, relaxed: &[String]) -> Vec<(&str, RuleError)> {
        let errors = self.iter().filter_map(|rule| {
            let danger = rule.dangers.iter().find(|id| !relaxed.iter().any(|it| it == *id))?;
            let problem =
                format!("the allow rule `{}` can never apply, as what it allows is dangerous [{danger}]", rule.id);
            Some((rule.file.as_str(), RuleError { line: rule.line, problem }))
        });
        errors.collect()
    }

    /// Whether the access changes one of the files that they come from.
    pub(crate) fn are_changed_by(&self, target: &Target, access: Access, disk: &Disk) -> bool {
        self.sources.iter().any(|source| places::changes_file(target, access, source, disk))
    }

    /// Those with the caveat [`Caveat::Removed`].
    pub fn removed(&self) -> impl Iterator<Item = &UserRule> {
        self.iter().filter(|rule| rule.caveat == Some(Caveat::Removed))
    }

    /// For a call that could not be read, and so may match any rule.
    pub fn on_unread(&self, tool: &str) -> RuleOutcome {
        let objecting = self.rules.iter().filter(|rule| !rule.allows() && rule.is_for(tool));
        let matches = objecting.map(|rule| RuleMatch { rule: Arc::clone(rule), is_certain: false, span: None });
        RuleOutcome { matches: matches.collect(), is_broken: !self.faults.is_empty(), ..RuleOutcome::default() }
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
    /// A deny rule asks if it only may match, was guessed at or was removed.
    pub fn effect(&self) -> RuleEffect {
        if self.is_certain { self.rule.effect_now() } else { RuleEffect::Ask }
    }

    /// Completes "this call…".
    pub fn message(&self) -> String {
        let UserRule { author, effect, why, .. } = &*self.rule;
        let remark = self.rule.remark().map(|remark| format!(" ({remark})")).unwrap_or_default();
        let why = if why.is_empty() { String::new() } else { format!(": {}", why.trim_end_matches('.')) };
        match (author.into_str(), effect.into_str()) {
            (author, _) if self.rule.is_guessed() => format!("may match a damaged rule of the {author}'s{remark}{why}"),
            (author, effect) if self.is_certain => format!("matches the {author}'s {effect} rule{remark}{why}"),
            (author, effect) => format!("may match the {author}'s {effect} rule{remark}{why}"),
        }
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
    /// Some code runs that no rule with `full_access` allows.
    has_other_code: bool,
}

impl RuleOutcome {
    /// The strictest effect. It is `Allow` only if the whole call is covered.
    pub fn effect(&self) -> Option<RuleEffect> {
        let strictest = self.matches.iter().map(RuleMatch::effect).max();
        strictest.filter(|effect| *effect != RuleEffect::Allow || self.is_covered && !self.is_broken)
    }

    pub fn gives_full_access(&self) -> bool {
        self.effect() == Some(RuleEffect::Allow)
            && !self.has_other_code
            && self.matches.iter().any(|it| it.rule.full_access)
    }

    /// The folders that the matching allow rules open.
    pub(crate) fn writable(&self) -> impl Iterator<Item = &String> {
        self.matches.iter().filter(|found| found.is_certain).flat_map(|found| &found.rule.writable)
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
