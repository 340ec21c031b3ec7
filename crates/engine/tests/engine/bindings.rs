//! `ctx.workspaceApprove`: against a small model, and with a store or a log that fails.

use std::fs;
use std::path::Path;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};
use warrant_engine::ExactApprovals;
use warrant_engine::bindings::{BindingAction, Candidate, Decision, Identity};

use crate::host::Lines;

const RING: usize = 4;
const APPROVE: BindingAction = BindingAction::Approve(&Value::Null);

pub fn service(home: &Path, config: &Value) -> ExactApprovals {
    logged_service(home, config).0
}

/// With the lines and the warnings that it logs.
pub fn logged_service(home: &Path, config: &Value) -> (ExactApprovals, Lines, Lines) {
    let (lines, warnings) = (Lines::default(), Lines::default());
    let mut service = ExactApprovals::new(home, &home.join(".dsh"), lines.log(), warnings.log());
    service.configure(config, true).unwrap();
    (service, lines, warnings)
}

fn candidate(path: &str) -> Value {
    json!({ "path": path, "fingerprint": "f", "version": "1", "constraints": ["c"] })
}

type Key = (&'static str, &'static str, &'static str);

#[derive(Clone, Debug)]
enum Step {
    Bind(Key, bool),
    Decide(usize, &'static str),
    Observe(&'static str, &'static str),
    Check(Key),
    Restart,
}

fn step() -> impl Strategy<Value = Step> {
    let key = || (select(&["/a", "/a", "/b", ""][..]), select(&["f", "f", "g"][..]), select(&["1", "1", "2"][..]));
    prop_oneof![
        3 => (key(), prop::bool::weighted(0.9)).prop_map(|(key, constrained)| Step::Bind(key, constrained)),
        5 => (0..4usize, select(&["approve", "approve", "approve other", "deny", "revoke"][..]))
            .prop_map(|(age, verb)| Step::Decide(age, verb)),
        1 => (select(&["/a", "/b"][..]), select(&["1", "2", "absent"][..])).prop_map(|(path, to)| Step::Observe(path, to)),
        3 => key().prop_map(Step::Check),
        1 => Just(Step::Restart),
    ]
}

proptest! {
    #![proptest_config(Config { cases: 64, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_calls_and_restarts_agree_with_a_list(steps in prop::collection::vec(step(), 0..60)) {
        let home = tempfile::tempdir().unwrap();
        let start = || service(home.path(), &json!({ "enabled": true, "maxBindings": RING }));
        let (mut real, mut model) = (start(), Vec::<(Key, &str)>::new());
        for step in steps {
            match step {
                Step::Bind(key @ (path, fingerprint, version), constrained) => {
                    model.push((key, if constrained && !path.is_empty() { "pending" } else { "rejected" }));
                    let constraints = constrained.then_some(["c"]);
                    let input = json!({ "path": path, "fingerprint": fingerprint, "version": version, "constraints": constraints });
                    prop_assert_eq!(real.bind(Candidate::read(&input)).id(), format!("ap-{}", model.len()));
                }
                Step::Decide(age, verb) => {
                    let (sequence, other) = (model.len().saturating_sub(age), json!(["d"]));
                    let (action, from, to) = match verb {
                        "approve" => (APPROVE, "pending", "approved"),
                        "approve other" => (BindingAction::Approve(&other), "pending", "rejected"),
                        "deny" => (BindingAction::Deny, "pending", "denied"),
                        _ => (BindingAction::Revoke, "approved", "revoked"),
                    };
                    let expected = sequence.checked_sub(1).map(|index| {
                        let decision = &mut model[index].1;
                        *decision = if *decision == from { to } else { decision };
                        *decision
                    });
                    let decided = real.decide(&format!("ap-{sequence}"), action, "reviewer");
                    prop_assert_eq!(decided.map(|binding| binding.decision.into_str()), expected);
                }
                Step::Observe(path, version) => {
                    let kind = if version == "absent" { "absent" } else { "present" };
                    real.observe(&json!(path), &json!({ "kind": kind, "version": version }));
                    for (key, decision) in &mut model {
                        if key.0 == path && key.2 != version && ["pending", "approved"].contains(decision) {
                            *decision = "invalidated";
                        }
                    }
                }
                Step::Check((path, fingerprint, version)) => {
                    let expected = match model.iter().rev().take(RING).find(|(key, _)| (key.0, key.1) == (path, fingerprint)) {
                        None => "unbound",
                        Some((key, "approved")) if key.2 != version => "stale",
                        Some((_, decision)) => decision,
                    };
                    let identity = Identity { path: path.into(), fingerprint: fingerprint.into(), version: version.into() };
                    prop_assert_eq!(real.check(&identity).decision(), expected);
                }
                Step::Restart => real = start(),
            }
            let ring: Vec<_> = real.bindings(None).iter().map(|binding| binding.decision.into_str()).collect();
            prop_assert_eq!(ring, model.iter().rev().take(RING).map(|(_, decision)| *decision).collect::<Vec<_>>());
            prop_assert_eq!(real.last_sequence(), model.len() as i64);
        }
    }
}

#[test]
fn a_log_that_cannot_be_written_approves_nothing_and_still_revokes() {
    let home = tempfile::tempdir().unwrap();
    let (mut service, lines, warnings) =
        logged_service(home.path(), &json!({ "enabled": true, "logFile": "~/ledger" }));
    let [first, second] = ["/a", "/b"].map(|path| service.bind(Candidate::read(&candidate(path))).id());
    service.decide(&first, APPROVE, "reviewer");
    fs::remove_file(home.path().join("ledger")).unwrap();
    fs::create_dir(home.path().join("ledger")).unwrap();

    assert_eq!(service.decide(&second, APPROVE, "reviewer").unwrap().decision, Decision::Pending);
    assert_eq!(service.check(&Identity::read(&candidate("/b"))).decision(), "pending");
    assert_eq!(service.decide(&first, BindingAction::Revoke, "reviewer").unwrap().decision, Decision::Revoked);
    let (lines, warnings) = (lines.take(), warnings.take());
    assert!(lines.iter().any(|line| line.starts_with("failed /b (cannot write")), "{lines:?}");
    assert_eq!(warnings.len(), 1);
}

#[test]
fn a_store_that_cannot_be_written_is_reported_and_approves_nothing() {
    let home = tempfile::tempdir().unwrap();
    fs::create_dir_all(home.path().join(".dsh/warrant/warrant.db")).unwrap();
    let (mut service, lines, warnings) = logged_service(home.path(), &json!({ "enabled": true }));

    let binding = service.bind(Candidate::read(&candidate("/a")));
    assert_eq!((binding.decision, service.decide(&binding.id(), APPROVE, "reviewer")), (Decision::Rejected, None));
    assert_eq!(service.check(&binding.identity).decision(), "unbound");
    let (lines, warnings) = (lines.take(), warnings.take());
    assert!(lines[1].starts_with("storage open failed: ") && !warnings.is_empty(), "{lines:?}");
}
