//! Keeps count, during a walk, of the rules that match and of whether allow rules cover all that is not routine.

use std::cmp::Reverse;
use std::sync::Arc;

use super::fit::Fit;
use super::{RuleMatch, RuleOutcome, Rules, UserRule};
use crate::disk::Disk;
use crate::rules::{self, BuiltinRule};
use crate::value::UNKNOWN;
use crate::{EffectKind, Risk, Span, ToolCall};

/// They say that text was not read, so it may hold anything.
const UNREAD: &[&BuiltinRule] = &[&rules::SHELL_UNPARSED, &rules::LIMIT_EXCEEDED];

const NEVER_COVERED: &[&BuiltinRule] = &[
    &rules::SHELL_UNPARSED,
    &rules::TOOL_BAD_ARGUMENTS,
    &rules::TOOL_BAD_PATCH,
    &rules::PLATFORM_UNSUPPORTED,
    &rules::WRITE_GIT,
];

/// They change what the allowed words mean.
const BEYOND_THE_COMMAND: &[&BuiltinRule] = &[&rules::SHELL_ENVIRONMENT, &rules::CODE_ELSEWHERE];

/// They say that the use of an argument is not known.
const OPAQUE: &[&BuiltinRule] = &[&rules::PROGRAM_UNKNOWN, &rules::PROGRAM_ARGUMENT, &rules::CODE_UNREAD];

#[derive(Default)]
pub struct Tracker<'a> {
    /// Those for this tool and workspace.
    pub(super) rules: Vec<&'a Arc<UserRule>>,
    pub(super) frame: Frame<'a>,
    enclosing: Vec<Frame<'a>>,
    /// The allow rules that hold the path that is being judged.
    pub(super) path_allowed_by: Vec<&'a Arc<UserRule>>,
    matches: Vec<RuleMatch>,
    has_gap: bool,
    is_broken: bool,
    may_change: bool,
    pub(super) has_other_code: bool,
}

/// One command, less its redirects, its substitutions and the commands that it starts.
#[derive(Default)]
pub(super) struct Frame<'a> {
    /// The rules with a `command` and places, and how well the command fits.
    pub armed: Vec<(&'a Arc<UserRule>, Fit)>,
    pub allowed_by: Vec<&'a Arc<UserRule>>,
    /// It is part of a script that an allow rule names.
    pub is_in_allowed_script: bool,
    /// Each of its words is known, so a danger that a rule lifts is all of that kind that it has.
    pub is_exact: bool,
    pub is_opaque: bool,
    pub uses_network: bool,
    /// Whether allow rules name each host so far. `None` before the first.
    pub are_hosts_allowed: Option<bool>,
    /// It sends data, which is covered only if its hosts turn out to be.
    pub uploads: bool,
}

impl<'a> Tracker<'a> {
    /// `None` if the rules have nothing to say, so that the walk pays nothing for them.
    pub fn start(call: &ToolCall, all: &'a Rules, disk: &Disk) -> Option<Box<Self>> {
        let applies = |rule: &&Arc<UserRule>| {
            rule.is_for(&call.tool) && rule.workspace.as_ref().is_none_or(|folder| folder.holds_workspace(disk))
        };
        let rules: Vec<_> = all.rules.iter().filter(applies).collect();
        let is_broken = !all.faults.is_empty();
        if rules.is_empty() && !is_broken && all.sources.is_empty() {
            return None;
        }
        let mut tracker = Self { rules: rules.clone(), is_broken, ..Self::default() };
        for rule in rules
            .into_iter()
            .filter(|rule| rule.command.is_empty() && !rule.names_places() && !rule.is_on_every_change())
        {
            tracker.note(rule, Fit::Sure, None);
            // A shell's commands are allowed one by one.
            if rule.allows() && call.command().is_none() {
                tracker.frame.allowed_by.push(rule);
            }
        }
        Some(Box::new(tracker))
    }

    pub(super) fn note(&mut self, rule: &Arc<UserRule>, fit: Fit, span: Option<Span>) {
        let found = || RuleMatch { rule: Arc::clone(rule), is_certain: fit == Fit::Sure, span };
        match self.matches.iter_mut().find(|old| Arc::ptr_eq(&old.rule, rule)) {
            _ if fit == Fit::No => {}
            Some(old) if !old.is_certain && fit == Fit::Sure => *old = found(),
            Some(_) => {}
            None => self.matches.push(found()),
        }
    }

    /// The rules about places that bear on the command being judged.
    pub(super) fn armed(&self) -> Vec<(&'a Arc<UserRule>, Fit)> {
        let general = self.rules.iter().filter(|rule| rule.command.is_empty() && rule.names_places());
        general.map(|rule| (*rule, Fit::Sure)).chain(self.frame.armed.iter().copied()).collect()
    }

    /// The deny and ask rules.
    pub(super) fn objecting(&self) -> Vec<&'a Arc<UserRule>> {
        self.rules.iter().copied().filter(|rule| !rule.allows()).collect()
    }

    pub(super) fn push(&mut self, frame: Frame<'a>) {
        self.has_other_code |= !frame.allowed_by.is_empty() && !frame.allowed_by.iter().any(|rule| rule.full_access);
        self.enclosing.push(std::mem::replace(&mut self.frame, frame));
    }

    /// Goes back to the enclosing command.
    pub(super) fn pop(&mut self) {
        let frame = std::mem::replace(&mut self.frame, self.enclosing.pop().unwrap_or_default());
        self.has_gap |= frame.uploads && frame.are_hosts_allowed != Some(true);
    }

    pub fn effect(&mut self, kind: EffectKind) {
        self.may_change |= kind.may_change();
        self.frame.uses_network |= matches!(kind, EffectKind::Network | EffectKind::Upload);
    }

    /// Whether a rule that allows the command being judged does so `despite` this danger.
    pub fn lifts(&self, danger: &BuiltinRule) -> bool {
        let mut allowing = self.frame.allowed_by.iter().chain(&self.path_allowed_by);
        self.frame.is_exact && allowing.any(|rule| rule.despite.contains(&danger.id))
    }

    /// Hears of each reason. `risk` is `None` for one that does not count where it stands.
    pub fn reason(&mut self, rule: &BuiltinRule, risk: Option<Risk>, subject: &str, span: Option<Span>) {
        let is_among = |list: &[&BuiltinRule]| list.iter().any(|it| it.id == rule.id);
        self.frame.is_opaque |= is_among(OPAQUE);
        self.frame.uses_network |= is_among(&[&rules::CODE_REMOTE]);
        let Some(risk) = risk else { return };
        self.may_change = true;
        if is_among(UNREAD) {
            self.objecting().iter().for_each(|rule| self.note(rule, Fit::Maybe, span));
        }
        let is_allowed = !self.frame.allowed_by.is_empty();
        if risk == Risk::Dangerous || is_among(NEVER_COVERED) {
            self.has_gap = true;
            return;
        }
        if self.frame.is_in_allowed_script || !self.path_allowed_by.is_empty() {
            return;
        }
        if rule.id == rules::NETWORK_UPLOAD.id {
            self.frame.uploads |= !is_allowed;
        } else {
            // An unknown word may be the very flag or path that makes the command dangerous.
            self.has_gap |= !is_allowed || is_among(BEYOND_THE_COMMAND) || subject.contains(UNKNOWN);
        }
    }

    pub fn finish(mut self) -> RuleOutcome {
        self.pop();
        for rule in std::mem::take(&mut self.rules).into_iter().filter(|rule| rule.is_on_every_change()) {
            self.note(rule, Fit::Maybe.when(self.may_change), None);
        }
        let Self { mut matches, has_gap, is_broken, has_other_code, .. } = self;
        matches.sort_by_cached_key(|found| (Reverse(found.effect()), found.rule.id.clone()));
        let is_covered = !has_gap && matches.iter().any(|found| found.rule.allows());
        RuleOutcome { matches, is_covered, is_broken, has_other_code }
    }
}
