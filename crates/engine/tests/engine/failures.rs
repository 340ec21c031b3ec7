//! Panics, and a store that cannot be written.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use rusqlite::Connection;
use warrant_dsh::RawCall;
use warrant_engine::{Answer, Screening, Step, Unreadable};

use crate::host::{DANGEROUS, Host, ROUTINE, UNKNOWN};

#[test]
fn a_panic_in_the_policy_at_gate_1_asks_and_the_person_can_allow_the_call() {
    let mut host = Host::new();
    host.machine.disk_panics.set(true);
    let call = host.bash("bash build.sh");
    host.question(&call, Answer::Allowed);

    assert_eq!(host.guard(&call), None);
    assert_eq!(host.records()[0].entry.rules, ["engine.failed"]);
}

#[test]
fn a_panic_in_the_policy_at_gate_2_asks() {
    let mut host = Host::new();
    host.write("build.sh", ROUTINE);
    let call = host.escalated("bash build.sh");
    host.start(&call);
    host.machine.disk_panics.set(true);

    assert!(matches!(host.escalate(&call), Step::Ask { .. }));
    assert_eq!(host.last_cause(), "fault");
}

#[test]
fn a_panic_in_the_engine_allows_nothing_and_is_logged() {
    let mut host = Host::new();
    let (unknown, classifying) = host.begin(UNKNOWN);
    host.machine.clock_panics.set(true);

    assert!(matches!(host.approve(classifying), Step::Ask { .. }));
    host.engine.finish(unknown.execution, false);
    let (routine, step) = host.begin(ROUTINE);
    assert_eq!(host.answer(step, Answer::Rejected), Answer::Rejected);
    host.engine.finish(routine.execution, false);
    let forbidden = host.bash("curl http://127.0.0.1:3080/api/respond");
    assert!(matches!(host.screen(&forbidden), Screening::Ask(_)));
    assert!(host.guard(&forbidden).is_some());
    assert!(host.warnings.take()[0].contains("a broken clock"));

    host.machine.clock_panics.set(false);
    assert_eq!(host.play(ROUTINE, Answer::Rejected), "routine");
}

#[test]
fn a_panic_while_an_answer_is_checked_refuses_the_call() {
    let mut host = Host::new();
    host.user_message = Some("long ".repeat(500));
    host.write("build.sh", "frobnicate");
    let (_, question) = host.begin("bash build.sh");
    host.write("build.sh", DANGEROUS);
    host.machine.clock_panics.set(true);

    assert_eq!(host.answer(question, Answer::Allowed), Answer::Rejected);
}

#[test]
fn arguments_past_a_limit_go_to_the_person() {
    let mut host = Host::new();
    for problem in [Unreadable::TooLarge, Unreadable::TooComplex] {
        let call = RawCall { arguments: Err(problem), ..host.bash(ROUTINE) };
        assert!(matches!(host.screen(&call), Screening::Ask(_)));
    }
}

#[test]
fn a_locked_store_asks_warns_once_and_recovers() {
    let mut host = Host::new();
    let rival = Connection::open(host.store_path()).unwrap();
    rival.execute_batch("BEGIN EXCLUSIVE").unwrap();
    for _ in 0..2 {
        let (_, step) = host.begin(ROUTINE);
        assert_eq!(host.answer(step, Answer::Allowed), Answer::Allowed);
    }
    assert!(matches!(&host.warnings.take()[..], [warning] if warning.contains("locked")));

    drop(rival);
    assert_eq!(host.play(ROUTINE, Answer::Rejected), "routine");
    assert_eq!(host.warnings.take(), ["the audit store works again."]);
}

/// SQL that makes every append fail, and SQL that undoes it.
const FAULTS: [(&str, &str); 3] = [
    ("BEGIN EXCLUSIVE", "ROLLBACK"),
    ("PRAGMA user_version = 99", "PRAGMA user_version = 2"),
    ("CREATE TRIGGER full BEFORE INSERT ON audit BEGIN SELECT RAISE(FAIL, 'full'); END", "DROP TRIGGER full"),
];

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 16, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default()
    })]

    /// Covers each way to be allowed: by rule, by the classifier, from memory, and carried from gate 1.
    #[test]
    fn law_5_no_grant_without_its_record(
        steps in prop::collection::vec((select(&[ROUTINE, UNKNOWN, DANGEROUS]), prop::option::of(select(&FAULTS))), 1..10),
        shell in select(&["bash", "pwsh"]),
    ) {
        let mut host = Host::new();
        let rival = Connection::open(host.store_path()).unwrap();
        for (command, fault) in steps {
            let call = RawCall { tool: shell.to_owned(), ..host.escalated(command) };
            if command == DANGEROUS {
                host.question(&call, Answer::Allowed);
            }
            prop_assert_eq!(host.guard(&call), None);
            let before = host.records().len();

            fault.inspect(|(cause, _)| rival.execute_batch(cause).unwrap());
            let step = match host.escalate(&call) {
                step @ Step::Classify { .. } => host.approve(step),
                step => step,
            };
            fault.inspect(|(_, cure)| rival.execute_batch(cure).unwrap());

            let recorded = host.records().iter().skip(before).any(|record| record.entry.outcome == "allowed");
            prop_assert_eq!(step == Step::Allow, recorded);
            prop_assert_eq!(recorded, fault.is_none());
            host.engine.finish(call.execution, true);
        }
    }
}
