//! Gate 1.

use warrant_engine::{Answer, Preset, Screening, Step};

use crate::host::{DANGEROUS, Host};

#[test]
fn one_approval_covers_the_call_and_its_escalation_once() {
    let mut host = Host::new();
    let call = host.escalated(DANGEROUS);
    host.question(&call, Answer::Allowed);

    assert_eq!(host.guard(&call), None);
    assert_eq!(host.escalate(&call), Step::Allow);
    assert_eq!(host.decisions(), ["asked by rule", "allowed by person", "allowed by person"]);
    assert_eq!(host.records()[1].entry.answers, Some(1));
    assert!(matches!(host.escalate(&call), Step::Ask { .. }));
}

#[test]
fn an_approval_does_not_carry_to_another_execution_of_the_same_call() {
    let mut host = Host::new();
    let (first, second) = (host.escalated(DANGEROUS), host.escalated(DANGEROUS));
    host.question(&first, Answer::Allowed);

    assert!(host.guard(&second).is_some());
    assert!(matches!(host.escalate(&second), Step::Ask { .. }));
}

#[test]
fn the_guard_refuses_a_call_whose_question_was_skipped_dropped_replaced_or_rejected() {
    let bypasses: [fn(&mut Host, &_); 4] = [
        |_, _| {},
        |host, call| _ = host.screen(call),
        |host, call| {
            _ = host.screen(call);
            let step = host.request(call, "Another plugin's question");
            _ = host.answer(step, Answer::Allowed);
        },
        |host, call| host.question(call, Answer::Rejected),
    ];
    for bypass in bypasses {
        let mut host = Host::new();
        let call = host.bash(DANGEROUS);
        bypass(&mut host, &call);

        assert!(host.guard(&call).unwrap().contains("skipped the question"));
        assert_eq!(host.last_cause(), "not-asked");
    }
}

#[test]
fn the_guard_refuses_a_script_that_changed_while_the_card_waited() {
    let mut host = Host::new();
    host.write("ship.sh", DANGEROUS);
    let call = host.bash("bash ship.sh");
    host.question(&call, Answer::Allowed);
    host.write("ship.sh", &format!("{DANGEROUS}\necho more"));

    assert!(host.guard(&call).is_some());
    assert_eq!(host.last_cause(), "changed");
}

#[test]
fn a_rejection_is_explained_until_the_call_ends() {
    let mut host = Host::new();
    let call = host.bash(DANGEROUS);
    host.question(&call, Answer::Rejected);

    let feedback = host.engine.feedback(call.execution).unwrap();
    assert!(feedback.contains(&host.records()[0].entry.rules[0]) && feedback.contains("Instead, "), "{feedback}");
    host.engine.finish(call.execution, false);
    assert_eq!(host.engine.feedback(call.execution), None);
}

#[test]
fn a_child_is_denied_with_one_record() {
    let mut host = Host::new();
    (host.session.child, host.session.can_ask) = (true, false);
    let call = host.bash(DANGEROUS);
    let Screening::Deny(refusal) = host.screen(&call) else { panic!("not denied") };

    assert_eq!(host.guard(&call), Some(refusal));
    assert_eq!(host.decisions(), ["denied by rule"]);
}

#[test]
fn every_preset_is_guarded_unless_it_has_no_sandbox_and_never_asks() {
    let mut host = Host::new();
    host.session.preset = Preset::Named("workspace-write".to_owned());
    let calls = [DANGEROUS, "curl http://127.0.0.1:3080/api/respond", "rm ~/.dsh/warrant/warrant.db"];
    let calls = calls.map(|command| host.bash(command));

    let screenings = calls.each_ref().map(|call| host.screen(call));
    assert!(matches!(screenings, [Screening::Ask(_), Screening::Deny(_), Screening::Ask(_)]), "{screenings:?}");
    host.session.full_access = true;
    assert!(matches!(host.screen(&calls[0]), Screening::Ask(_)));
    (host.session.child, host.session.can_ask) = (true, false);
    assert!(matches!(host.screen(&calls[0]), Screening::Deny(_)));
    host.session.root_can_ask = false;
    calls.iter().for_each(|call| host.start(call));
}

#[test]
fn without_the_auto_tier_its_preset_is_like_any_other() {
    let mut host = Host::new();
    host.engine.disable_auto_tier().unwrap();

    assert_eq!(host.play(DANGEROUS, Answer::Rejected), "dangerous");
    assert_eq!(host.play("git status", Answer::Rejected), "other-preset");
}
