//! Gate 2, which sees approval requests and may answer a sandbox escalation in the person's place.

use warrant_policy::{Assessment, Risk, RuleEffect};

use crate::classifier::Verdict;
use crate::{Approver, CallRuling, Cause, SessionPermissions, Tier, TierRules, call_gate};

#[derive(Clone, Copy, Debug)]
pub struct ApprovalFacts<'a> {
    pub permissions: SessionPermissions,
    /// Of the call whose escalation is requested, its reason included. `None` for any other request.
    pub escalation: Option<&'a Assessment>,
    /// The person approved this same execution, with its escalation, at gate 1.
    pub just_approved: bool,
    /// The escalation would lift the sandbox altogether.
    pub to_full_access: bool,
    pub narrowing: Narrowing,
    /// The person chose "Allow this task" earlier in this session's open turn.
    pub granted: bool,
    /// The newest message that the user wrote.
    pub user_message: Option<&'a str>,
    /// Who approved the identical call earlier in this session, if that is remembered.
    pub remembered: Option<Approver>,
    /// `None` until the classifier has been consulted.
    pub verdict: Option<Verdict>,
}

/// Whether an automatic approval could keep the call in the sandbox, with the places that it needs added.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Narrowing {
    Possible,
    /// The call reaches only the file that it names, or the user has switched narrowing off.
    NotNeeded,
    /// The host cannot do it.
    Impossible,
    /// What the call needs is the person's to give, for this cause.
    Refused(Cause),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub enum ApprovalRuling {
    /// As the call asked.
    Allow(Cause),
    /// Allow it, within the sandbox.
    Narrow(Cause),
    Ask(Cause),
    /// Consult the classifier, then come back with its verdict and fresh facts.
    Classify,
}

/// The first check that applies decides. None denies: refusing is left to the person.
pub fn approval_gate(facts: &ApprovalFacts, rules: TierRules) -> ApprovalRuling {
    use ApprovalRuling::{Allow, Ask, Classify, Narrow};

    let Some(assessment) = facts.escalation else { return Ask(Cause::NotAnEscalation) };
    if facts.permissions.tier == Tier::HostAuto {
        return Ask(Cause::HostAuto);
    }
    if facts.just_approved {
        return Allow(Cause::JustApproved);
    }
    if let CallRuling::Ask(cause) | CallRuling::Deny(cause) = call_gate(assessment, facts.permissions, rules) {
        return Ask(cause);
    }
    if assessment.risk() == Risk::Dangerous {
        return Ask(Cause::Dangerous);
    }
    if assessment.malformed().is_some() {
        return Ask(Cause::Malformed);
    }
    if assessment.rules.is_broken {
        return Ask(Cause::RulesBroken);
    }
    if facts.granted && facts.to_full_access && !facts.permissions.child && facts.permissions.tier != Tier::Unknown {
        return Allow(Cause::TaskGrant);
    }
    if facts.permissions.tier != Tier::Auto {
        return Ask(Cause::OtherPreset);
    }
    if assessment.rules.gives_full_access() {
        return Allow(Cause::AllowRule);
    }
    let approve = match facts.narrowing {
        Narrowing::Possible => Narrow,
        Narrowing::NotNeeded | Narrowing::Impossible => Allow,
        Narrowing::Refused(cause) => return Ask(cause),
    };
    if assessment.rules.effect() == Some(RuleEffect::Allow) {
        return approve(Cause::AllowRule);
    }
    // A build is routine because the sandbox holds whatever it runs.
    let is_unbounded = facts.narrowing == Narrowing::Impossible && assessment.needs.runs_code();
    if rules.routine_rules && assessment.risk() == Risk::Routine && !is_unbounded {
        return approve(Cause::Routine);
    }
    if facts.remembered == Some(Approver::Person) {
        return approve(Cause::Remembered);
    }
    // A long message may hold a restriction, or pasted text that reads like permission. So no verdict counts.
    if facts.user_message.is_some_and(|message| message.chars().count() as u64 > rules.max_user_message_chars) {
        return Ask(Cause::LongMessage);
    }
    if facts.remembered == Some(Approver::Classifier) {
        return approve(Cause::Remembered);
    }
    match facts.verdict {
        None => Classify,
        Some(Verdict::Approve) => approve(Cause::ClassifierApproved),
        Some(Verdict::Decline) => Ask(Cause::ClassifierDeclined),
        Some(Verdict::Failed) => Ask(Cause::ClassifierFailed),
        Some(Verdict::Stale) => Ask(Cause::Changed),
    }
}

/// A grant can be given only on a request that it would itself allow, so the button never promises what it cannot do.
pub fn grant_would_allow(facts: &ApprovalFacts, rules: TierRules) -> bool {
    approval_gate(&ApprovalFacts { granted: true, ..*facts }, rules) == ApprovalRuling::Allow(Cause::TaskGrant)
}

/// The same for the box that remembers a call.
pub fn memory_would_allow(facts: &ApprovalFacts, rules: TierRules) -> bool {
    matches!(
        approval_gate(&ApprovalFacts { remembered: Some(Approver::Person), ..*facts }, rules),
        ApprovalRuling::Allow(Cause::Remembered) | ApprovalRuling::Narrow(Cause::Remembered)
    )
}
