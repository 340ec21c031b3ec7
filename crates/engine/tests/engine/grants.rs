//! "Allow this task", and a question that times out.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use rusqlite::Connection;
use warrant_engine::{Answer, Card, GrantRefusal, Preset, Screening, Session, Step, Ticket};

use crate::host::{Host, UNKNOWN};

const ROUTINE: &str = "touch file";
const DANGEROUS: &str = "rm -rf ~/Documents";

/// In a preset where every escalation asks.
pub fn asking_host() -> Host {
    let mut host = Host::new();
    host.session.preset = Preset::Named("workspace-write".to_owned());
    host.engine.offer_grants(true);
    host
}

/// Takes an escalated command, under a call id of its own, to its first request.
fn begin(host: &mut Host, command: &str) -> Step {
    let mut call = host.escalated(command);
    call.id = call.execution.to_string();
    host.first_request(&call)
}

pub fn ticket(step: Step) -> Ticket {
    let Step::Ask { ticket } = step else { panic!("the person was not asked: {step:?}") };
    ticket
}

fn ask(host: &mut Host, command: &str) -> Ticket {
    ticket(begin(host, command))
}

fn grant(host: &mut Host, ticket: Ticket) -> Result<Vec<Ticket>, GrantRefusal> {
    host.engine.grant(ticket, &host.session)
}

fn granted_host() -> Host {
    let mut host = asking_host();
    let first = ask(&mut host, UNKNOWN);
    assert_eq!(grant(&mut host, first), Ok(vec![first]));
    assert_eq!(begin(&mut host, UNKNOWN), Step::Allow);
    host
}

#[test]
fn the_choice_and_each_use_are_recorded() {
    let host = granted_host();
    let records = host.records();

    assert_eq!(host.decisions(), ["asked by rule", "allowed by person", "allowed by task-grant"]);
    assert_eq!((records[1].entry.cause.as_str(), records[1].entry.answers), ("task-allowed", Some(records[0].seq)));
}

#[test]
fn a_grant_ends_with_its_turn_its_session_or_its_row() {
    let endings: [fn(&mut Host); 6] = [
        |host| host.engine.end_turn("session"),
        |host| host.engine.end_session("session"),
        |host| host.session.turn = Some(2),
        |host| host.session.turn = None,
        |host| host.session.id = "another".to_owned(),
        |host| {
            host.engine.offer_grants(false);
            host.engine.offer_grants(true);
        },
    ];
    for (index, end) in endings.into_iter().enumerate() {
        let mut host = granted_host();
        end(&mut host);
        assert!(matches!(begin(&mut host, UNKNOWN), Step::Ask { .. }), "ending {index}");
    }
}

#[test]
fn a_grant_allows_the_requests_that_wait_beside_it_unless_they_are_dangerous() {
    let mut host = asking_host();
    let [first, dangerous, second] = [ROUTINE, DANGEROUS, UNKNOWN].map(|command| ask(&mut host, command));

    assert_eq!(grant(&mut host, second), Ok(vec![second, first]));
    assert!(Card::of(&host.engine, dangerous).unwrap().despite_grant);
}

#[test]
fn only_a_waiting_request_of_the_same_session_and_turn_gives_a_grant() {
    let mut host = asking_host();
    let waiting = ask(&mut host, UNKNOWN);
    let elsewhere = Session { id: "another".to_owned(), ..host.session.clone() };
    let later = Session { turn: Some(2), ..host.session.clone() };
    for session in [elsewhere, later] {
        assert_eq!(host.engine.grant(waiting, &session), Err(GrantRefusal::Stale));
    }
    assert_eq!(grant(&mut host, waiting + 1), Err(GrantRefusal::Stale));
    assert_eq!(host.answer(Step::Ask { ticket: waiting }, Answer::Allowed), Answer::Allowed);
    assert_eq!(grant(&mut host, waiting), Err(GrantRefusal::Stale));
    assert!(matches!(begin(&mut host, UNKNOWN), Step::Ask { .. }));
}

#[test]
fn no_other_kind_of_question_gives_a_grant_or_is_covered_by_one() {
    let mut host = granted_host();
    let call = host.escalated(UNKNOWN);
    host.start(&call);
    let other_plugins = ticket(host.request(&call, "escalate sandbox to danger-full-access: says another plugin"));
    host.engine.finish(call.execution, false);
    let malformed = ask(&mut host, "echo 'unclosed");
    let dangerous = ask(&mut host, DANGEROUS);
    host.session.preset = Preset::Named("sandboxed-auto".to_owned());
    let call = host.escalated(DANGEROUS);
    let Screening::Ask(question) = host.screen(&call) else { panic!("gate 1 did not ask") };
    let gate_1 = ticket(host.request(&call, &question));

    for ticket in [other_plugins, malformed, dangerous, gate_1] {
        assert_eq!(grant(&mut host, ticket), Err(GrantRefusal::NotOffered));
    }
}

#[test]
fn a_script_that_changes_while_the_card_waits_gives_no_grant() {
    for changed in ["touch other", DANGEROUS] {
        let mut host = asking_host();
        host.write("build.sh", ROUTINE);
        let waiting = ask(&mut host, "bash build.sh");
        assert!(Card::of(&host.engine, waiting).unwrap().offers_grant);
        host.write("build.sh", changed);

        assert_eq!(grant(&mut host, waiting), Err(GrantRefusal::Changed));
        assert!(!Card::of(&host.engine, waiting).unwrap().offers_grant);
        assert!(matches!(begin(&mut host, UNKNOWN), Step::Ask { .. }));
    }
}

#[test]
fn a_timeout_is_recorded_reported_and_explained_to_the_model() {
    let mut host = asking_host();
    let (call, step) = host.begin(UNKNOWN);
    assert_eq!(host.answer(step, Answer::TimedOut), Answer::TimedOut);

    assert_eq!(host.decisions(), ["asked by rule", "timed-out by nobody"]);
    assert!(host.engine.feedback(call.execution).unwrap().contains("Go on with other work"));
    assert!(host.report().contains("Refused, as nobody answered in time (1)"));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    /// The person presses "Allow this task" on every card, while the store comes and goes.
    #[test]
    fn laws_4_and_5_a_grant_needs_its_record_and_never_covers_danger(
        steps in prop::collection::vec((select(&[ROUTINE, UNKNOWN, DANGEROUS]), any::<bool>(), any::<bool>()), 1..10),
    ) {
        let mut host = asking_host();
        let rival = Connection::open(host.store_path()).unwrap();
        let (mut is_granted, mut allowed) = (false, 0);
        for (command, store_works, next_turn) in steps {
            if next_turn {
                host.session.turn = host.session.turn.map(|turn| turn + 1);
                is_granted = false;
            }
            if !store_works {
                rival.execute_batch("BEGIN IMMEDIATE").unwrap();
            }
            let may_pass = store_works && command != DANGEROUS;
            let step = begin(&mut host, command);
            prop_assert_eq!(step == Step::Allow, is_granted && may_pass);
            if let Step::Ask { ticket } = step {
                prop_assert_eq!(grant(&mut host, ticket).is_ok(), may_pass);
                is_granted |= may_pass;
                let _ = host.answer(step, Answer::Cancelled);
            }
            if !store_works {
                rival.execute_batch("ROLLBACK").unwrap();
            }
            allowed += usize::from(may_pass);
            prop_assert_eq!(host.decisions().iter().filter(|it| it.starts_with("allowed")).count(), allowed);
        }
    }
}
