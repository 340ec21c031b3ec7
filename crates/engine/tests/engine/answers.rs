//! What the person adds to an answer: that the call be remembered, or words for the agent.

use serde_json::json;
use warrant_dsh::RawCall;
use warrant_engine::{Amendment, Answer, Card, Preset, Step};

use crate::host::{DANGEROUS, Host, UNKNOWN, with_argument};

/// Under a long message, unknown work goes straight to the person.
fn asking(mut host: Host) -> Host {
    host.user_message = Some("x".repeat(2001));
    host
}

/// Returns whether the card offered to remember the call.
fn answer(host: &mut Host, call: &RawCall, amendment: Amendment, answer: Answer) -> bool {
    let step = host.first_request(call);
    let Step::Ask { ticket } = step else { panic!("the person was not asked: {step:?}") };
    let is_offered = Card::of(&host.engine, ticket).unwrap().offers_memory;
    assert!(host.engine.amend_answer(ticket, amendment.clone()));
    assert_eq!(host.answer(step, answer), answer);
    assert!(!host.engine.amend_answer(ticket, amendment));
    is_offered
}

fn allow_and_tick(host: &mut Host, call: &RawCall) -> bool {
    let is_offered = answer(host, call, Amendment { remember: Some(true), message: None }, Answer::Allowed);
    host.engine.finish(call.execution, true);
    is_offered
}

#[test]
fn allow_once_means_once() {
    let mut host = asking(Host::new());
    assert_eq!([(); 3].map(|()| host.play(UNKNOWN, Answer::Allowed)), ["long-message"; 3]);
    host.user_message = None;
    assert_eq!(host.play(UNKNOWN, Answer::Allowed), "classifier-approved");
}

#[test]
fn a_ticked_call_passes_for_the_session_and_no_other_does() {
    let mut host = asking(Host::new());
    let call = host.escalated(UNKNOWN);
    assert!(allow_and_tick(&mut host, &call));
    host.machine.now.set(86_400_000);

    assert_eq!(host.play(UNKNOWN, Answer::Rejected), "remembered");
    assert_eq!(host.play("frobnicate --some", Answer::Rejected), "long-message");
    host.engine.end_session("session");
    assert_eq!(host.play(UNKNOWN, Answer::Rejected), "long-message");
}

#[test]
fn a_tick_counts_only_where_the_card_offers_it() {
    let mut other_preset = Host::new();
    other_preset.session.preset = Preset::Named("workspace-write".to_owned());
    let cases = [
        (Host::new(), DANGEROUS, "It needs to."),
        (Host::new().confining(&[]), UNKNOWN, "needs-full-access"),
        (Host::with(json!({ "sessionMemory": false })), UNKNOWN, "It needs to."),
        (other_preset, UNKNOWN, "It needs to."),
    ];
    for (host, command, justification) in cases {
        let mut host = asking(host);
        let call = with_argument(host.escalated(command), "justification", justification);
        assert!(!allow_and_tick(&mut host, &call), "{command}: {justification}");

        host.session.preset = Preset::Named("sandboxed-auto".to_owned());
        assert_ne!(host.play(command, Answer::Rejected), "remembered");
    }
}

#[test]
fn a_rejection_carries_the_persons_words_at_either_gate_and_in_any_preset() {
    for (command, preset) in [(DANGEROUS, "sandboxed-auto"), (UNKNOWN, "sandboxed-auto"), (UNKNOWN, "read-only")] {
        let mut host = asking(Host::new());
        host.session.preset = Preset::Named(preset.to_owned());
        let call = host.escalated(command);
        let amendment = Amendment { remember: Some(true), message: Some(" Use a branch. ".to_owned()) };
        answer(&mut host, &call, amendment, Answer::Rejected);

        assert!(host.engine.feedback(call.execution).unwrap().contains("The user says: Use a branch."));
    }
}
