//! The reasons that a call is not routine, compiled from `rules.toml`.

use crate::Risk;

#[derive(Debug)]
pub struct BuiltinRule {
    pub id: &'static str,
    pub risk: Risk,
    /// `{}` stands for the subject.
    pub why: &'static str,
    pub why_zh: &'static str,
    pub instead: &'static str,
    /// `relaxedRules` cannot name it.
    pub fixed: bool,
}

include!(concat!(env!("OUT_DIR"), "/rules.rs"));

pub fn by_id(id: &str) -> Option<&'static BuiltinRule> {
    ALL.iter().copied().find(|rule| rule.id == id)
}
