//! What `Policy.assess` returns.

use napi_derive::napi;
use warrant_engine as engine;

/// What a tool call does, and how risky that is.
#[napi(object, object_from_js = false)]
#[derive(Debug)]
pub struct Assessment {
    /// The risk of the strictest reason; `routine` if there is none.
    #[napi(ts_type = "'routine' | 'unknown' | 'dangerous'")]
    pub risk: &'static str,
    pub effects: Vec<Effect>,
    /// Why the call is not routine, strictest first.
    pub reasons: Vec<Reason>,
    /// What a task's authority forbids. Empty without one.
    pub violations: Vec<Reason>,
}

/// One thing that the call may do.
#[napi(object, object_from_js = false)]
#[derive(Debug)]
pub struct Effect {
    /// `opaque` is a part that cannot be read.
    #[napi(
        ts_type = "'read' | 'write' | 'delete' | 'permissions' | 'network' | 'upload' | 'git-ref' | 'privilege' | 'program' | 'code' | 'opaque'"
    )]
    pub kind: &'static str,
    /// A resolved path or pattern, a host, a ref or a program. `…` stands for what cannot be known.
    pub target: String,
    /// Where the target lies, if it is a path.
    #[napi(ts_type = "'workspace' | 'temp' | 'outside' | 'remote' | 'unknown'")]
    pub zone: Option<&'static str>,
    pub span: Option<Span>,
}

/// Why a call is not routine.
#[napi(object, object_from_js = false)]
#[derive(Debug)]
pub struct Reason {
    /// A stable id, such as `git.force-push`.
    pub rule: &'static str,
    #[napi(ts_type = "'unknown' | 'dangerous'")]
    pub risk: &'static str,
    /// One line, such as "deletes ~/Documents, outside the project".
    pub message: String,
    /// What an agent can do instead.
    pub instead: &'static str,
    pub span: Option<Span>,
}

/// A part of the command: `command.slice(start, end)`.
#[napi(object, object_from_js = false)]
#[derive(Debug)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl From<engine::Assessment> for Assessment {
    fn from(assessment: engine::Assessment) -> Self {
        Self {
            risk: assessment.risk().as_str(),
            effects: assessment.effects.into_iter().map(Effect::from).collect(),
            reasons: assessment.reasons.into_iter().map(Reason::from).collect(),
            violations: assessment.violations.into_iter().map(Reason::from).collect(),
        }
    }
}

impl From<engine::Effect> for Effect {
    fn from(engine::Effect { kind, target, zone, span, .. }: engine::Effect) -> Self {
        Self { kind: kind.as_str(), target, zone: zone.map(|zone| zone.as_str()), span: span.and_then(Span::of) }
    }
}

impl From<engine::Reason> for Reason {
    fn from(engine::Reason { rule, risk, message, instead, span, .. }: engine::Reason) -> Self {
        Self { rule, risk: risk.as_str(), message, instead, span: span.and_then(Span::of) }
    }
}

impl Span {
    pub(crate) fn of(span: engine::Span) -> Option<Self> {
        Some(Self { start: span.start.try_into().ok()?, end: span.end.try_into().ok()? })
    }
}
