//! Gate 2.

use serde_json::json;
use warrant_dsh::enable_auto_tier;
use warrant_engine::{Answer, Preset, Screening, Step};

use crate::host::{DANGEROUS, Host, ROUTINE, UNKNOWN, with_argument};

#[test]
fn routine_work_passes_by_rule_and_unknown_work_on_the_verdict_then_from_memory() {
    let mut host = Host::new();
    for command in [ROUTINE, UNKNOWN, UNKNOWN] {
        host.play(command, Answer::Rejected);
    }
    assert_eq!(host.decisions(), ["allowed by rule", "allowed by classifier", "allowed by memory"]);
}

#[test]
fn memory_ends_with_its_time_its_session_its_config_and_a_rejection() {
    let ends: [fn(&mut Host); 5] = [
        |host| host.machine.now.set(1_800_000),
        |host| host.session.id = "another".to_owned(),
        |host| host.engine.end_session("session"),
        |host| enable_auto_tier(&mut host.engine, &json!({}), &[]).unwrap(),
        |host| {
            host.user_message = Some("x".repeat(2001));
            assert_eq!(host.play(UNKNOWN, Answer::Rejected), "long-message");
            host.user_message = None;
        },
    ];
    for end in ends {
        let mut host = Host::new();
        host.play(UNKNOWN, Answer::Rejected);
        end(&mut host);
        assert_eq!(host.play(UNKNOWN, Answer::Rejected), "classifier-approved");
    }
}

#[test]
fn memory_does_not_cover_a_changed_script_even_one_too_large_to_read() {
    for padding in [String::new(), "#\n".repeat(2_000_000)] {
        let mut host = Host::new();
        host.write("run.py", &format!("import a\n{padding}"));
        host.play("python3 run.py", Answer::Rejected);
        assert_eq!(host.play("python3 run.py", Answer::Rejected), "remembered");
        host.write("run.py", &format!("import bb\n{padding}"));
        assert_eq!(host.play("python3 run.py", Answer::Rejected), "classifier-approved");
    }
}

#[test]
fn a_verdict_is_void_if_the_script_or_the_preset_changed_meanwhile() {
    type Change = fn(&mut Host);
    let changes: [(Change, _); 2] = [
        (|host| host.write("run.py", "import b"), "changed"),
        (|host| host.session.preset = Preset::Named("read-only".to_owned()), "other-preset"),
    ];
    for (change, cause) in changes {
        let mut host = Host::new();
        host.write("run.py", "import a");
        let (_, step) = host.begin("python3 run.py");
        change(&mut host);

        assert!(matches!(host.approve(step), Step::Ask { .. }));
        assert_eq!(host.last_cause(), cause);
    }
}

#[test]
fn a_persons_approval_is_void_if_the_script_changed_meanwhile() {
    let mut host = Host::new();
    host.user_message = Some("x".repeat(2001));
    host.write("run.py", "import a");
    let (call, step) = host.begin("python3 run.py");
    host.write("run.py", "import b");

    assert_eq!(host.answer(step, Answer::Allowed), Answer::Rejected);
    assert!(host.engine.feedback(call.execution).unwrap().ends_with("Make the call again."));
    assert_eq!(host.decisions(), ["asked by rule", "allowed by person", "denied by rule"]);
}

#[test]
fn a_dangerous_justification_goes_to_the_person() {
    let mut host = Host::new();
    let call = with_argument(host.escalated(ROUTINE), "justification", &format!("Before `{DANGEROUS}`."));
    host.start(&call);
    let step = host.escalate(&call);

    assert_eq!(host.answer(step, Answer::Rejected), Answer::Rejected);
    assert_eq!(host.last_cause(), "dangerous");
    assert!(host.engine.feedback(call.execution).is_some());
}

#[test]
fn only_the_running_calls_own_escalation_is_answered_and_only_once() {
    let mut host = Host::new();
    let call = host.escalated(ROUTINE);
    let asks = |step| matches!(step, Step::Ask { .. });

    assert!(asks(host.escalate(&call)), "never seen");
    assert_eq!(host.screen(&call), Screening::Pass);
    assert!(asks(host.escalate(&call)), "another plugin's question, before the call runs");
    assert_eq!(host.guard(&call), None);
    assert!(asks(host.request(&call, "escalate sandbox to danger-full-access: other words")));
    assert!(asks(host.request(&call, "escalate sandbox to workspace-write: It needs to.")));
    host.session.id = "another".to_owned();
    assert!(asks(host.escalate(&call)), "another session");
    host.session.id = "session".to_owned();
    assert_eq!(host.escalate(&call), Step::Allow);
    assert!(asks(host.escalate(&call)), "a second time");
}

#[test]
fn a_tool_that_cannot_escalate_has_no_escalation() {
    let mut host = Host::new();
    let mut call = host.escalated(ROUTINE);
    call.parameters = Some(vec!["command".to_owned()]);
    host.start(&call);

    assert!(matches!(host.escalate(&call), Step::Ask { .. }));
}

#[test]
fn a_repeated_call_id_means_the_newest_call_unless_both_are_running() {
    let mut host = Host::new();
    let (stale, older, newer) = (host.escalated(UNKNOWN), host.escalated(UNKNOWN), host.escalated(ROUTINE));
    assert_eq!(host.screen(&stale), Screening::Pass);
    host.start(&older);
    host.start(&newer);
    assert!(matches!(host.escalate(&older), Step::Ask { .. }));

    host.engine.finish(older.execution, false);
    assert_eq!(host.escalate(&newer), Step::Allow);
}

#[test]
fn a_call_cancelled_during_classification_is_recorded_and_not_allowed() {
    let mut host = Host::new();
    let (_, step) = host.begin(UNKNOWN);
    let Step::Classify { ticket, .. } = step else { panic!("{step:?}") };

    assert_eq!(host.engine.answered(ticket, Answer::Cancelled, &host.session), Answer::Cancelled);
    assert!(matches!(host.approve(step), Step::Ask { .. }), "a late verdict");
    assert_eq!(host.decisions(), ["cancelled by nobody"]);
}
