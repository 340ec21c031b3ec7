//! Where the walk meets the rules: at each command, script, path and address.

use std::sync::Arc;

use warrant_shell::Span;

use super::fit::Fit;
use super::tracker::Frame;
use super::{UserRule, hosts, places};
use crate::findings::located;
use crate::paths::{Access, Target};
use crate::rules;
use crate::value::Value;
use crate::walk::{State, Walker};

impl<'a> Walker<'a> {
    /// Runs `judge` on the command that `words` make.
    pub fn as_command<T>(
        &mut self,
        words: &[Value],
        state: &mut State,
        judge: impl FnOnce(&mut Self, &mut State) -> T,
    ) -> T {
        let Some(tracker) = &self.findings.tracker else { return judge(self, state) };
        // A rule that spells out `uv run tool` allows the tool that `uv run` starts.
        let frame = Frame { allowed_by: self.rules_that_name(words, state), ..tracker.frame.inner() };
        let frame = self.match_command(words, frame, state);
        self.within(frame, |walker| {
            let result = judge(walker, state);
            walker.match_loose_words(words, state);
            result
        })
    }

    /// Runs `judge` on a script that a command names. `words` are its path and its arguments.
    pub fn as_script(&mut self, words: &[Value], state: &State, judge: impl FnOnce(&mut Self)) {
        let Some(tracker) = &self.findings.tracker else { return judge(self) };
        let (handed_on, frame) = (tracker.frame.allowed_by.clone(), tracker.frame.inner());
        let named = Frame { allowed_by: self.rules_that_name(words, state), ..frame };
        let mut frame = self.match_script(words, named, state);
        frame.is_in_allowed_script |= !frame.allowed_by.is_empty();
        frame.allowed_by.extend(handed_on);
        self.within(frame, |walker| {
            judge(walker);
            walker.match_loose_words(words, state);
        });
    }

    /// Runs `judge` on shell text that a command hands over. What allows the command does not allow the text.
    pub fn as_text<T>(&mut self, judge: impl FnOnce(&mut Self) -> T) -> T {
        match &self.findings.tracker {
            Some(tracker) => self.within(tracker.frame.inner(), judge),
            None => judge(self),
        }
    }

    /// A builtin changes the shell itself, and so what later commands mean. No rule allows that.
    pub fn match_builtin(&mut self, words: &[Value], state: &State) {
        let Some(tracker) = &self.findings.tracker else { return };
        for rule in tracker.rules.clone().into_iter().filter(|rule| !rule.allows() && !rule.names_places()) {
            self.note(rule, self.may_run(rule, words, state), self.here);
            if let [builtin, script @ ..] = words
                && ["source", "."].contains(&&*builtin.text)
            {
                self.note(rule, self.may_run(rule, script, state), self.here);
            }
        }
    }

    /// Runs `judge` on one access.
    pub fn as_access(&mut self, target: &Target, access: Access, span: Span, judge: impl FnOnce(&mut Self)) {
        if self.findings.tracker.is_none() {
            return judge(self);
        }
        if self.context.rules.sources.iter().any(|source| places::changes_file(target, access, source, &self.disk)) {
            self.findings.report(&rules::WARRANT_FILES, &self.disk.abbreviate(&target.path), span);
        }
        let is_allowed = self.match_path(target, access, Fit::Sure, span);
        self.findings.tracker.iter_mut().for_each(|tracker| tracker.is_path_allowed = is_allowed);
        judge(self);
        self.findings.tracker.iter_mut().for_each(|tracker| tracker.is_path_allowed = false);
    }

    /// A script that is run is also read.
    pub fn match_script_file(&mut self, target: &Target, span: Span) {
        self.match_path(target, Access::Read { tree: false }, Fit::Sure, span);
    }

    /// For a shell that is fed text which cannot be known.
    pub fn match_unseen_commands(&mut self) {
        let Some(tracker) = &self.findings.tracker else { return };
        for rule in tracker.rules.clone().into_iter().filter(|rule| !rule.allows()) {
            self.note(rule, Fit::Blind, self.here);
        }
    }

    pub fn match_address(&mut self, address: &Value) {
        let Some(tracker) = &self.findings.tracker else { return };
        let mut is_allowed = false;
        for (rule, armed) in tracker.armed() {
            let fit = match rule.allows() {
                true => Fit::Sure.when(hosts::surely_names(&rule.hosts, &address.text)),
                false => hosts::may_name(&rule.hosts, &address.text),
            };
            is_allowed |= rule.allows() && fit == Fit::Sure;
            self.note(rule, fit.min(armed), address.span);
        }
        if let Some(tracker) = &mut self.findings.tracker {
            *tracker.frame.are_hosts_allowed.get_or_insert(true) &= is_allowed;
        }
    }

    fn within<T>(&mut self, frame: Frame<'a>, body: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.findings.tracker.as_mut().map(|tracker| std::mem::replace(&mut tracker.frame, frame));
        let result = body(self);
        if let Some((tracker, outer)) = self.findings.tracker.as_mut().zip(outer) {
            tracker.leave(outer);
        }
        result
    }

    fn note(&mut self, rule: &Arc<UserRule>, fit: Fit, span: Span) {
        // A project's build is full of variables. There, only what looks like a match counts.
        let fit = fit.when(fit != Fit::Blind || !self.findings.only_danger);
        self.findings.tracker.iter_mut().for_each(|tracker| tracker.note(rule, fit, located(span)));
    }

    /// The rules that allow the enclosing command, and whose words reach into this one.
    fn rules_that_name(&self, words: &[Value], state: &State) -> Vec<&'a Arc<UserRule>> {
        let allowing = self.findings.tracker.iter().flat_map(|tracker| &tracker.frame.allowed_by).copied();
        let names = |rule: &&Arc<UserRule>| {
            (1..rule.command.len())
                .filter_map(|start| rule.command.get(start..))
                .any(|tail| self.leads(tail, words, state))
        };
        allowing.filter(names).collect()
    }

    fn match_command(&mut self, words: &[Value], mut frame: Frame<'a>, state: &State) -> Frame<'a> {
        let rules = self.findings.tracker.iter().flat_map(|tracker| &tracker.rules).copied();
        for rule in rules.filter(|rule| !rule.command.is_empty()).collect::<Vec<_>>() {
            let fit = match rule.allows() {
                true => Fit::Sure.when(self.surely_runs(rule, words, state)),
                false => self.may_run(rule, words, state),
            };
            if fit != Fit::No && rule.names_places() {
                frame.armed.push((rule, fit));
            } else if fit != Fit::No {
                self.note(rule, fit, self.here);
                frame.allowed_by.extend(rule.allows().then_some(rule));
            }
        }
        frame
    }

    /// `bash deploy.sh` is `./deploy.sh` by another spelling.
    fn match_script(&mut self, words: &[Value], frame: Frame<'a>, state: &State) -> Frame<'a> {
        let Some((path, arguments)) = words.split_first() else { return frame };
        let words: Vec<Value> = std::iter::once(self.anchored(path, state)).chain(arguments.iter().cloned()).collect();
        self.match_command(&words, frame, state)
    }

    /// Returns whether an allow rule holds the path. `at_most` is how sure it is that the path is used this way.
    fn match_path(&mut self, target: &Target, access: Access, at_most: Fit, span: Span) -> bool {
        let mut is_allowed = false;
        for (rule, armed) in self.findings.tracker.as_ref().map(|tracker| tracker.armed()).unwrap_or_default() {
            let places =
                if matches!(access, Access::Read { .. } | Access::Project) { &rule.reads } else { &rule.writes };
            let fit = Fit::best(places.iter().map(|place| match rule.allows() {
                true => Fit::Sure.when(at_most == Fit::Sure && place.surely_holds(target, &self.disk)),
                false => place.may_hold(target, access, &self.disk),
            }));
            is_allowed |= rule.allows() && fit == Fit::Sure;
            self.note(rule, fit.min(armed).min(at_most), span);
        }
        is_allowed
    }

    /// The arguments whose use the catalogue does not tell: they may be a host, a path, or a command that is wrapped.
    fn match_loose_words(&mut self, words: &[Value], state: &State) {
        let Some(tracker) = &self.findings.tracker else { return };
        let Frame { is_opaque, uses_network, are_hosts_allowed, .. } = tracker.frame;
        let may_connect = uses_network && are_hosts_allowed.is_none();
        let (rules, armed) = (tracker.rules.clone(), tracker.armed());
        let seen = |fit: Fit| fit.when(fit != Fit::Blind);
        for (index, word) in words.iter().enumerate().skip(1) {
            if !(is_opaque || may_connect) || !self.step() {
                return;
            }
            let value = word.text.split_once('=').filter(|(name, _)| !name.contains('/'));
            let value = word.with(value.map_or(&*word.text, |(_, value)| value));
            for (rule, armed) in armed.iter().filter(|(rule, _)| !rule.allows()) {
                let fit = hosts::may_name(&rule.hosts, &value.text);
                // An unknown word after a flag is far more often a message than a host.
                let is_operand = words.get(index - 1).is_some_and(|before| !before.text.starts_with("--"));
                let fit = if may_connect && is_operand { fit } else { seen(fit) };
                self.note(rule, fit.min(*armed).min(if may_connect { Fit::Sure } else { Fit::Maybe }), word.span);
            }
            if !is_opaque || !value.is_known() {
                continue;
            }
            for rule in rules.iter().filter(|rule| !rule.allows() && !rule.names_places()) {
                let fit = self.may_run(rule, words.get(index..).unwrap_or_default(), state);
                self.note(rule, seen(fit).when(!word.pattern).min(Fit::Maybe), self.here);
            }
            if !armed.is_empty() && !value.text.is_empty() && !value.text.starts_with('-') {
                for target in self.targets(&value, true, state) {
                    self.match_path(&target, Access::Read { tree: false }, Fit::Maybe, word.span);
                    self.match_path(&target, Access::Write { tree: false }, Fit::Maybe, word.span);
                }
            }
        }
    }
}

impl Frame<'_> {
    fn inner(&self) -> Self {
        Self { is_in_allowed_script: self.is_in_allowed_script, ..Self::default() }
    }
}
