//! An assessment as one string, which `npm/policy.js` unpacks.
//!
//! Making its objects through JSON would take a fifth of a call's time. A number is two UTF-16 code units. A text or
//! a list is its length, then its content. What is absent is an empty text, or an empty span.

use napi::bindgen_prelude::Utf16String;
use warrant_engine::{Assessment, Effect, Reason, RuleMatch, Span};

/// Enough for most assessments.
const USUAL_UNITS: usize = 512;

pub(crate) fn assessment(assessment: &Assessment, with_rules: bool) -> Utf16String {
    let mut packed = Packed(Vec::with_capacity(USUAL_UNITS));
    packed.text(assessment.risk().as_str());
    packed.list(&assessment.effects, Packed::effect);
    packed.list(&assessment.reasons, Packed::reason);
    packed.list(&assessment.violations, Packed::reason);
    if with_rules {
        packed.text(assessment.rules.effect().map_or("", |effect| effect.as_str()));
        packed.list(&assessment.rules.matches, Packed::rule_match);
    }
    packed.0.into()
}

struct Packed(Vec<u16>);

impl Packed {
    fn effect(&mut self, effect: &Effect) {
        self.text(effect.kind.as_str());
        self.text(&effect.target);
        self.text(effect.zone.map_or("", |zone| zone.as_str()));
        self.span(effect.span);
    }

    fn reason(&mut self, reason: &Reason) {
        self.text(reason.rule);
        self.text(reason.risk.as_str());
        self.text(&reason.message);
        self.text(reason.instead);
        self.span(reason.span);
    }

    fn rule_match(&mut self, found: &RuleMatch) {
        self.text(&found.rule.id);
        self.text(found.effect().as_str());
        self.text(&found.message());
        self.text(&found.rule.instead);
        self.span(found.span);
    }

    fn span(&mut self, span: Option<Span>) {
        self.number(span.map_or(0, |span| span.start));
        self.number(span.map_or(0, |span| span.end));
    }

    fn list<T>(&mut self, items: &[T], pack: fn(&mut Self, &T)) {
        self.number(items.len());
        items.iter().for_each(|item| pack(self, item));
    }

    fn text(&mut self, text: &str) {
        if text.is_ascii() {
            self.number(text.len());
            self.0.extend(text.bytes().map(u16::from));
        } else {
            self.number(text.encode_utf16().count());
            self.0.extend(text.encode_utf16());
        }
    }

    /// The limits on input keep every number far below 2³².
    fn number(&mut self, number: usize) {
        self.0.extend([(number >> 16) as u16, number as u16]);
    }
}
