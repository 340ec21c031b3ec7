//! The order of both gates, and the laws that hold whatever the facts are.

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::RngSeed;
use warrant_authority::classifier::Verdict;
use warrant_authority::{
    ApprovalFacts, ApprovalRuling, Approver, CallRuling, Cause, ENGINE_FAILED, Narrowing, SessionPermissions, Tier,
    TierRules, approval_gate, call_gate, grant_would_allow, memory_would_allow,
};
use warrant_policy::{Assessment, Reason, Risk};

type Finding = (&'static str, Risk);

const UNKNOWN: Finding = ("program.unknown", Risk::Unknown);
const UNPARSED: Finding = ("shell.unparsed", Risk::Unknown);
const BAD_ARGUMENTS: Finding = ("tool.bad-arguments", Risk::Unknown);
const FORCE_PUSH: Finding = ("git.force-push", Risk::Dangerous);
const HOST_API: Finding = ("warrant.host-api", Risk::Dangerous);
const OUR_FILES: Finding = ("warrant.files", Risk::Dangerous);
const PANIC: Finding = (ENGINE_FAILED, Risk::Dangerous);

const AUTO: SessionPermissions =
    SessionPermissions { tier: Tier::Auto, full_access: false, can_ask: true, child: false };
const OTHER: SessionPermissions = SessionPermissions { tier: Tier::Other, ..AUTO };
const FULL_ACCESS: SessionPermissions =
    SessionPermissions { tier: Tier::Unwatched, full_access: true, can_ask: false, child: false };
const CHILD: SessionPermissions = SessionPermissions { can_ask: false, child: true, ..AUTO };

fn assessment(findings: &[Finding]) -> Assessment {
    let reason =
        |&(rule, risk)| Reason { rule, risk, message: rule.into(), subject: "".into(), instead: "", span: None };
    Assessment { reasons: findings.iter().map(reason).collect(), ..Assessment::default() }
}

#[test]
fn gate_1_in_order() {
    use CallRuling::{Ask, Deny, Pass};
    let cases: [(&[Finding], _, _); 12] = [
        (&[FORCE_PUSH, OUR_FILES, HOST_API], AUTO, Deny(Cause::OwnRights)),
        (&[HOST_API], OTHER, Deny(Cause::OwnRights)),
        (&[PANIC], OTHER, Ask(Cause::Fault)),
        (&[OUR_FILES], OTHER, Ask(Cause::WarrantFiles)),
        (&[FORCE_PUSH, OUR_FILES, HOST_API, PANIC], FULL_ACCESS, Pass),
        (&[FORCE_PUSH], AUTO, Ask(Cause::Dangerous)),
        (&[FORCE_PUSH], CHILD, Deny(Cause::Dangerous)),
        (&[FORCE_PUSH], SessionPermissions { tier: Tier::Unknown, ..CHILD }, Deny(Cause::Dangerous)),
        (&[FORCE_PUSH], OTHER, Ask(Cause::Dangerous)),
        (&[FORCE_PUSH], SessionPermissions { tier: Tier::HostAuto, full_access: true, ..AUTO }, Ask(Cause::Dangerous)),
        (&[UNKNOWN, UNPARSED], AUTO, Pass),
        (&[], CHILD, Pass),
    ];
    for (findings, permissions, ruling) in cases {
        assert_eq!(call_gate(&assessment(findings), permissions, TierRules::default()), ruling, "{findings:?}");
    }
    let escalations_only = TierRules { check_sandboxed: false, ..TierRules::default() };
    for permissions in [AUTO, OTHER] {
        assert_eq!(call_gate(&assessment(&[FORCE_PUSH]), permissions, escalations_only), Pass);
    }
}

/// Starts with every line applying, and takes them away from the top.
#[test]
fn gate_2_in_order() {
    use ApprovalRuling::{Allow, Ask, Classify, Narrow};
    let [dangerous, unparsed, routine] = [&[FORCE_PUSH, UNPARSED][..], &[UNPARSED], &[]].map(assessment);
    let (over_limit, at_limit) = ("😀".repeat(2001), "😀".repeat(2000));
    let mut rules = TierRules::default();
    let mut facts = ApprovalFacts {
        permissions: SessionPermissions { tier: Tier::HostAuto, ..AUTO },
        escalation: None,
        just_approved: true,
        to_full_access: true,
        narrowing: Narrowing::Refused(Cause::GuardedPlace),
        granted: true,
        user_message: Some(&over_limit),
        remembered: Some(Approver::Person),
        verdict: Some(Verdict::Approve),
    };

    assert_eq!(approval_gate(&facts, rules), Ask(Cause::NotAnEscalation));
    facts.escalation = Some(&dangerous);
    assert_eq!(approval_gate(&facts, rules), Ask(Cause::HostAuto));
    facts.permissions = OTHER;
    assert_eq!(approval_gate(&facts, rules), Allow(Cause::JustApproved));
    facts.just_approved = false;
    assert_eq!(approval_gate(&facts, rules), Ask(Cause::Dangerous));
    facts.escalation = Some(&unparsed);
    assert_eq!(approval_gate(&facts, rules), Ask(Cause::Malformed));
    facts.escalation = Some(&routine);
    assert_eq!(approval_gate(&facts, rules), Allow(Cause::TaskGrant));
    assert_eq!(approval_gate(&ApprovalFacts { permissions: AUTO, ..facts }, rules), Allow(Cause::TaskGrant));
    facts.granted = false;
    assert_eq!(approval_gate(&facts, rules), Ask(Cause::OtherPreset));
    facts.permissions = AUTO;
    assert_eq!(approval_gate(&facts, rules), Ask(Cause::GuardedPlace));
    facts.narrowing = Narrowing::Possible;
    assert_eq!(approval_gate(&facts, rules), Narrow(Cause::Routine));
    rules.routine_rules = false;
    assert_eq!(approval_gate(&facts, rules), Narrow(Cause::Remembered));
    facts.remembered = Some(Approver::Classifier);
    assert_eq!(approval_gate(&facts, rules), Ask(Cause::LongMessage));
    facts.user_message = Some(&at_limit);
    assert_eq!(approval_gate(&facts, rules), Narrow(Cause::Remembered));
    facts.remembered = None;
    assert_eq!(approval_gate(&facts, rules), Narrow(Cause::ClassifierApproved));
    facts.verdict = None;
    assert_eq!(approval_gate(&facts, rules), Classify);
}

/// Anything that can surround a call, short of the person's own approval.
#[derive(Clone, Debug)]
struct World {
    permissions: SessionPermissions,
    rules: TierRules,
    findings: Vec<Finding>,
    user_message: Option<String>,
    to_full_access: bool,
    narrowing: Narrowing,
    granted: bool,
    remembered: Option<Approver>,
    verdict: Option<Verdict>,
}

impl World {
    fn with(mut self, finding: Finding) -> Self {
        self.findings.push(finding);
        self
    }

    fn gate_1(&self) -> CallRuling {
        call_gate(&assessment(&self.findings), self.permissions, self.rules)
    }

    fn at_gate_2<T>(&self, captured: bool, gate: fn(&ApprovalFacts, TierRules) -> T) -> T {
        let assessment = assessment(&self.findings);
        let facts = ApprovalFacts {
            permissions: self.permissions,
            escalation: captured.then_some(&assessment),
            just_approved: false,
            to_full_access: self.to_full_access,
            narrowing: self.narrowing,
            granted: self.granted,
            user_message: self.user_message.as_deref(),
            remembered: self.remembered,
            verdict: self.verdict,
        };
        gate(&facts, self.rules)
    }

    fn gate_2_asks(&self, captured: bool) -> bool {
        matches!(self.at_gate_2(captured, approval_gate), ApprovalRuling::Ask(_))
    }
}

prop_compose! {
    fn worlds()(
        tier in prop_oneof![3 => Just(Tier::Auto), 1 => select(&[Tier::HostAuto, Tier::Unwatched, Tier::Other, Tier::Unknown])],
        [full_access, can_ask, child, routine_rules, check_sandboxed] in any::<[bool; 5]>(),
        remembered in proptest::option::of(select(&[Approver::Classifier, Approver::Person])),
        [to_full_access, granted] in any::<[bool; 2]>(),
        narrowing in select(&[Narrowing::Possible, Narrowing::NotNeeded, Narrowing::Impossible, Narrowing::Refused(Cause::FullAccess)]),
        max_user_message_chars in 1..20u64,
        findings in subsequence(&[UNKNOWN, UNPARSED, FORCE_PUSH, HOST_API, OUR_FILES], 0..=2),
        user_message in proptest::option::of("[a-z]{0,9}"),
        verdict in proptest::option::of(select(&[Verdict::Approve, Verdict::Decline, Verdict::Failed])),
    ) -> World {
        let permissions = SessionPermissions { tier, full_access, can_ask, child };
        let rules = TierRules { routine_rules, check_sandboxed, max_user_message_chars };
        World { permissions, rules, findings, user_message, to_full_access, narrowing, granted, remembered, verdict }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn law_1_a_missing_fact_never_allows(mut world in worlds()) {
        prop_assert!(world.gate_2_asks(false));
        world.permissions.tier = Tier::Unknown;
        prop_assert!(world.gate_2_asks(true));
    }

    #[test]
    fn law_1_a_call_that_was_not_read_never_passes(world in worlds(), error in select(&[UNPARSED, BAD_ARGUMENTS, PANIC])) {
        prop_assert!(world.clone().with(error).gate_2_asks(true));
        if world.permissions.tier != Tier::Unwatched || !world.permissions.full_access {
            prop_assert_ne!(world.with(PANIC).gate_1(), CallRuling::Pass);
        }
    }

    #[test]
    fn law_1_a_failed_classifier_never_allows(world in worlds(), verdict in select(&[Verdict::Failed, Verdict::Stale])) {
        let world = World { granted: false, remembered: None, verdict: Some(verdict), ..world.with(UNKNOWN) };
        prop_assert!(world.gate_2_asks(true));
    }

    #[test]
    fn law_4_danger_goes_to_a_person(world in worlds()) {
        let world = world.with(FORCE_PUSH);
        prop_assert!(!world.at_gate_2(true, grant_would_allow));
        prop_assert!(!world.at_gate_2(true, memory_would_allow));
        prop_assert!(world.gate_2_asks(true));
        if world.permissions.tier != Tier::Unwatched && world.rules.check_sandboxed {
            prop_assert_ne!(world.gate_1(), CallRuling::Pass);
        }
    }

    #[test]
    fn law_7_no_automatic_approval_gives_full_access(world in worlds()) {
        if !matches!(world.narrowing, Narrowing::NotNeeded | Narrowing::Impossible) {
            let ruling = world.at_gate_2(true, approval_gate);
            prop_assert!(!matches!(ruling, ApprovalRuling::Allow(cause) if cause != Cause::TaskGrant));
        }
    }

    #[test]
    fn a_grant_changes_nothing_for_a_child_or_a_narrower_escalation(mut world in worlds(), child in any::<bool>()) {
        (world.permissions.child, world.to_full_access) = (child, child);
        let ruling = |granted| World { granted, ..world.clone() }.at_gate_2(true, approval_gate);
        prop_assert_eq!(ruling(true), ruling(false));
    }

    #[test]
    fn a_session_that_cannot_ask_is_never_asked(mut world in worlds()) {
        world.permissions.can_ask = false;
        prop_assert!(!matches!(world.gate_1(), CallRuling::Ask(_)));
    }
}
