//! Gate 1, which sees every tool call. The sandbox limits only file writes, so a harmful call often needs no escalation
//! and would never reach gate 2.

use warrant_policy::{Assessment, Risk, RuleEffect};

use crate::{Cause, SessionPermissions, Tier, TierRules, task};

/// The rule id that a call gets if the policy panicked on it.
pub const ENGINE_FAILED: &str = "engine.failed";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub enum CallRuling {
    /// No opinion. The sandbox and other plugins still have theirs.
    Pass,
    Ask(Cause),
    Deny(Cause),
}

pub fn call_gate(assessment: &Assessment, permissions: SessionPermissions, rules: TierRules) -> CallRuling {
    let confined = !permissions.full_access;
    let watched = permissions.tier != Tier::Unwatched;
    let ask = |cause| if permissions.can_ask { CallRuling::Ask(cause) } else { CallRuling::Deny(cause) };
    let may_undo = permissions.can_ask && assessment.reasons.iter().any(|reason| reason.rule == task::UNDO);

    if !assessment.violations.is_empty() && !may_undo {
        CallRuling::Deny(Cause::Task)
    } else if assessment.rules.effect() == Some(RuleEffect::Deny) {
        CallRuling::Deny(Cause::DenyRule)
    } else if confined && assessment.widens_own_rights().is_some() || assessment.decides_for_user {
        CallRuling::Deny(Cause::OwnRights)
    } else if assessment.lacks_secret().is_some() {
        CallRuling::Deny(Cause::LacksSecret)
    } else if assessment.changes_protected_path().is_some() {
        ask(Cause::Protected)
    } else if may_undo {
        CallRuling::Ask(Cause::Undo)
    } else if (confined || watched) && assessment.reasons.iter().any(|reason| reason.rule == ENGINE_FAILED) {
        ask(Cause::Fault)
    } else if confined && assessment.changes_warrant_files().is_some() {
        ask(Cause::WarrantFiles)
    } else if assessment.rules.effect() == Some(RuleEffect::Ask) {
        let is_guess = assessment.rules.objections().all(|found| found.rule.is_guessed());
        ask(if is_guess { Cause::RulesBroken } else { Cause::AskRule })
    } else if watched && assessment.destroys_uncopied().is_some() {
        ask(Cause::Uncopied)
    } else if watched && rules.check_sandboxed && assessment.risk() == Risk::Dangerous
        || assessment.reads_hidden().is_some()
    {
        ask(Cause::Dangerous)
    } else {
        CallRuling::Pass
    }
}
