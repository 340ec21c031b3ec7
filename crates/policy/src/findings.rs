//! Collects effects and reasons, and turns them into an [`Assessment`].

use std::cmp::Reverse;

use foldhash::HashSet;

use crate::rules::{self, Rule};
use crate::user_rules::Tracker;
use crate::value::shown;
use crate::{Assessment, Effect, EffectKind, Reason, Risk, Script, Span, Zone};

/// Bounds the result's size. Past it, each rule still appears once.
const MAX_REASONS: usize = 100;

/// These say that a call was not read in full.
const UNREAD: [&Rule; 4] =
    [&rules::SHELL_UNPARSED, &rules::LIMIT_EXCEEDED, &rules::TOOL_BAD_ARGUMENTS, &rules::TOOL_BAD_PATCH];

pub struct Findings<'a> {
    relaxed: &'a [&'static str],
    /// Inside a project's conventional script only danger counts.
    pub only_danger: bool,
    pub scripts: Vec<Script>,
    /// `None` unless the user has rules for this call.
    pub tracker: Option<Box<Tracker<'a>>>,
    effects: Vec<Effect>,
    seen: HashSet<(EffectKind, String)>,
    reasons: Vec<Reason>,
    violations: Vec<Reason>,
}

impl<'a> Findings<'a> {
    pub fn new(relaxed: &'a [&'static str]) -> Self {
        let (scripts, effects, seen, reasons, violations) = Default::default();
        Self { relaxed, only_danger: false, scripts, tracker: None, effects, seen, reasons, violations }
    }

    pub fn effect(&mut self, kind: EffectKind, target: &str, zone: Option<Zone>, span: warrant_shell::Span) {
        self.tracker.iter_mut().for_each(|tracker| tracker.effect(kind));
        if self.seen.insert((kind, target.to_owned())) {
            self.effects.push(Effect { kind, target: shown(target), zone, span: located(span) });
        }
    }

    pub fn has(&self, kind: EffectKind) -> bool {
        self.effects.iter().any(|effect| effect.kind == kind)
    }

    pub fn report(&mut self, rule: &'static Rule, subject: &str, span: warrant_shell::Span) {
        let counts = !self.only_danger || rule.risk == Risk::Dangerous;
        let risk = counts.then(|| if self.relaxed.contains(&rule.id) { Risk::Unknown } else { rule.risk });
        self.tracker.iter_mut().for_each(|tracker| tracker.reason(rule, risk, subject, located(span)));
        if let Some(risk) = risk {
            note(&mut self.reasons, rule, risk, subject, located(span));
        }
    }

    pub fn violation(&mut self, rule: &'static Rule, subject: &str, span: warrant_shell::Span) {
        note(&mut self.violations, rule, rule.risk, subject, located(span));
    }

    /// Under a task, what was not read cannot be allowed, and neither can a way to lift the task: the guard's own
    /// commands, or a change to DSH's configuration.
    pub fn violate_by_reasons(&mut self) {
        let ways_out = [&rules::WARRANT_COMMAND, &rules::STARTUP_DSH];
        for reason in &self.reasons {
            let (rule, subject) = match reason.rule {
                id if ways_out.iter().any(|rule| rule.id == id) => {
                    (&rules::GOVERNANCE_DENY_SELF_ACCEPTANCE, &reason.subject)
                }
                id if UNREAD.iter().any(|rule| rule.id == id) => (&rules::GOVERNANCE_DENY_UNPARSED, &reason.message),
                _ => continue,
            };
            note(&mut self.violations, rule, rule.risk, subject, reason.span);
        }
    }

    /// What was not read, and what discards changes wholesale, may change a protected path without naming it.
    pub fn protect_by_reasons(&mut self) {
        let is_blind = |it: &&Reason| it.rule == rules::GIT_DISCARD.id || UNREAD.iter().any(|rule| rule.id == it.rule);
        if let Some(Reason { subject, span, .. }) = self.reasons.iter().find(is_blind).cloned() {
            note(&mut self.reasons, &rules::PROTECT_POSSIBLE, Risk::Dangerous, &subject, span);
        }
    }

    pub fn touches_protected_path(&self) -> bool {
        self.reasons.iter().any(|reason| [rules::PROTECT_PATH.id, rules::PROTECT_POSSIBLE.id].contains(&reason.rule))
    }

    /// `command` is the text that the spans index.
    pub fn finish(mut self, command: &str, ends_in: Option<String>) -> Assessment {
        self.reasons.sort_by_key(|reason| Reverse(reason.risk));
        let mut rules = self.tracker.map(|tracker| tracker.finish()).unwrap_or_default();
        if !command.is_ascii() {
            let spans = self.reasons.iter_mut().chain(&mut self.violations).map(|it| &mut it.span);
            let spans = spans.chain(rules.matches.iter_mut().map(|it| &mut it.span));
            count_in_utf16(spans.chain(self.effects.iter_mut().map(|it| &mut it.span)).collect(), command);
        }
        Assessment {
            effects: self.effects,
            reasons: self.reasons,
            violations: self.violations,
            rules,
            scripts: self.scripts,
            ends_in,
        }
    }
}

fn note(list: &mut Vec<Reason>, rule: &'static Rule, risk: Risk, subject: &str, span: Option<Span>) {
    let (subject, is_full) = (shown(subject), list.len() >= MAX_REASONS);
    if !list.iter().any(|old| old.rule == rule.id && (is_full || old.subject == subject && old.span == span)) {
        let message = rule.why.replace("{}", &subject);
        list.push(Reason { rule: rule.id, risk, message, subject, instead: rule.instead, span });
    }
}

pub fn located(span: warrant_shell::Span) -> Option<Span> {
    (span.start < span.end).then_some(Span { start: span.start, end: span.end })
}

fn count_in_utf16(mut spans: Vec<&mut Option<Span>>, text: &str) {
    let present = spans.iter_mut().filter_map(|span| span.as_mut());
    let mut offsets: Vec<&mut usize> = present.flat_map(|Span { start, end }| [start, end]).collect();
    offsets.sort();
    let (mut characters, mut units) = (text.char_indices().peekable(), 0);
    for offset in offsets {
        while let Some((_, character)) = characters.next_if(|(index, _)| index < offset) {
            units += character.len_utf16();
        }
        *offset = units;
    }
    // After a continued line, the parser can place a whole span inside one character.
    spans.into_iter().for_each(|span| *span = span.filter(|span| span.start < span.end));
}
