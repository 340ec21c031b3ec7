//! An assessment, with the parts that the engine works out on demand.

use serde::Serialize;
use warrant_engine::{self as engine, Risk, RuleEffect, Span};

/// What a tool call does, and how risky that is.
#[derive(Debug, Serialize, ts_rs::TS)]
pub struct Assessment {
    /// The risk of the strictest reason; `routine` if there is none.
    risk: Risk,
    #[serde(flatten)]
    findings: engine::Assessment,
}

/// What `Policy.assess` returns.
#[derive(Debug, Serialize, ts_rs::TS)]
#[ts(optional_fields)]
pub struct PolicyAssessment {
    #[serde(flatten)]
    pub assessment: Assessment,
    /// With a rules file, what it says of the call. That leaves `risk` as it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rules: Option<RuleOutcome>,
}

/// What the rules say of a call.
#[derive(Debug, Serialize, ts_rs::TS)]
#[ts(optional_fields)]
pub struct RuleOutcome {
    /// The strictest effect. It is `allow` only if allow rules cover all that is not routine.
    #[serde(skip_serializing_if = "Option::is_none")]
    effect: Option<RuleEffect>,
    /// Strictest first.
    matches: Vec<RuleMatch>,
}

/// A rule that bears on a call.
#[derive(Debug, Serialize, ts_rs::TS)]
#[ts(optional_fields)]
pub struct RuleMatch {
    id: String,
    /// `ask`, for a deny rule that may or may not match.
    effect: RuleEffect,
    /// One line, such as "matches the user's deny rule: only CI deploys".
    message: String,
    instead: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    span: Option<Span>,
}

impl From<engine::Assessment> for Assessment {
    fn from(findings: engine::Assessment) -> Self {
        Self { risk: findings.risk(), findings }
    }
}

impl From<&engine::RuleOutcome> for RuleOutcome {
    fn from(outcome: &engine::RuleOutcome) -> Self {
        let worded = |found: &engine::RuleMatch| RuleMatch {
            id: found.rule.id.clone(),
            effect: found.effect(),
            message: found.message(),
            instead: found.rule.instead.clone(),
            span: found.span,
        };
        Self { effect: outcome.effect(), matches: outcome.matches.iter().map(worded).collect() }
    }
}
