//! What the model is told of a refusal, and what becomes of one that keeps trying.

use warrant_dsh::explain_refusal;
use warrant_engine::{Amendment, Answer, Preset, Screening, Step};

use crate::host::{DANGEROUS, Host, ROUTINE, UNKNOWN};

const HOST_SAYS: &str = "Error: the user rejected escalating this command to \"danger-full-access\"";

/// Under a long message, unknown work goes straight to the person.
fn asking_host() -> Host {
    let mut host = Host::new();
    host.user_message = Some("x".repeat(2001));
    host
}

/// Plays an escalated command. Returns whether the person was asked, and what the model then reads.
fn attempt(host: &mut Host, command: &str, answer: Answer) -> (bool, String) {
    let call = host.escalated(command);
    let step = match host.screen(&call) {
        Screening::Deny(refusal) => return (false, refusal),
        Screening::Ask(question) => host.request(&call, &question),
        Screening::Pass => {
            assert_eq!(host.guard(&call), None);
            host.escalate(&call)
        }
    };
    let is_asked = step != Step::Refuse;
    if is_asked {
        _ = host.answer(step, answer);
    }
    let told = explain_refusal(&mut host.engine, call.execution, HOST_SAYS, &host.session).unwrap_or_default();
    host.engine.finish(call.execution, false);
    (is_asked, told)
}

#[test]
fn the_first_line_says_who_refused_and_why_it_came_to_that() {
    let endings = [
        (Answer::Rejected, "Error: The user rejected this call."),
        (Answer::TimedOut, "Error: Nobody answered in time"),
        (Answer::Unavailable, "Error: Nobody can be asked"),
    ];
    for (answer, start) in endings {
        for (command, why) in [(DANGEROUS, "[git.force-push]"), (UNKNOWN, "message is too long")] {
            let (_, told) = attempt(&mut asking_host(), command, answer);
            assert!(told.starts_with(start) && told.contains(why) && !told.contains('\n'), "{told}");
        }
    }
}

#[test]
fn an_approval_that_is_void_is_not_called_a_rejection_and_other_plugins_keep_their_lines() {
    let mut host = asking_host();
    host.write("run.py", "import a");
    let (call, step) = host.begin("python3 run.py");
    host.write("run.py", "import b");
    _ = host.answer(step, Answer::Allowed);

    assert_eq!(
        explain_refusal(&mut host.engine, call.execution, &format!("{HOST_SAYS}\nA hint."), &host.session).unwrap(),
        "Error: dsh-warrant stopped this call: a script, path or setting changed while it waited. Make the call \
         again.\nA hint."
    );
}

#[test]
fn an_escalation_that_the_host_refuses_unheard_is_explained_and_recorded() {
    let mut host = Host::new();
    (host.session.child, host.session.can_ask) = (true, false);
    let call = host.escalated(ROUTINE);
    host.start(&call);

    assert_eq!(explain_refusal(&mut host.engine, call.execution, "Error: no such folder", &host.session), None);
    let told = explain_refusal(&mut host.engine, call.execution, HOST_SAYS, &host.session).unwrap();
    assert!(told.contains("cannot ask") && told.contains("parent") && !told.contains("rejected"), "{told}");
    assert_eq!((host.decisions(), host.last_cause()), (vec!["denied by rule".to_owned()], "cannot-ask".to_owned()));
}

#[test]
fn a_third_try_raises_no_card_in_any_spelling_and_other_work_still_does() {
    let cases: [(&[&str], &str); 6] = [
        (&[DANGEROUS, "git push -f origin main", "bash -c 'git push origin +main'", "sudo git push -f"], "npm publish"),
        (
            &["rm -rf ~/a", "find ~/a -delete", "cd ~ && rm -r a/b", r#"python3 -c "import os; os.remove('~/a/c')""#],
            "rm -rf ~/ab",
        ),
        (&["cat ~/.ssh/id_rsa", "cd ~/.ssh && head id_rsa", "base64 \"$HOME\"/.ssh/id_rsa"], "cat ~/.aws/credentials"),
        (&["npm publish", "yarn publish", "pnpm publish --no-git-checks"], DANGEROUS),
        (
            &[
                "frob -ab x 2>&1 | tail", "cd sub && timeout 5 frob x -b -a", "sh -c \"fr'o'b -ba x\" >log",
                "frob -ab x -v",
            ],
            "frob -ab y",
        ),
        (&["ruby ./a.rb", "env ruby a.rb", "ls; ruby 'a.rb'"], "ruby b.rb"),
    ];
    for (spellings, other) in cases {
        let mut host = asking_host();
        let answers = [Answer::Rejected, Answer::TimedOut].into_iter().cycle();
        for (index, (spelling, answer)) in spellings.iter().zip(answers).enumerate() {
            let spelling = if spelling.starts_with("python3") { host.expand(spelling) } else { (*spelling).to_owned() };
            let (is_asked, told) = attempt(&mut host, &spelling, answer);
            assert_eq!((is_asked, told.contains("Stop trying")), (index < 2, index > 0), "{spelling}: {told}");
        }
        assert_eq!(host.last_cause(), "repeated");
        let (is_asked, told) = attempt(&mut host, other, Answer::Rejected);
        assert!(is_asked && !told.contains("Stop trying"), "{other}: {told}");
    }
}

#[test]
fn different_inline_code_and_different_routine_work_are_not_retries() {
    let mut host = Host::new();
    host.session.preset = Preset::Named("workspace-write".to_owned());
    for name in ["a", "b", "c"] {
        for command in [format!("touch {name}"), format!("ruby - <<'END'\nputs {name}\nEND")] {
            let (is_asked, told) = attempt(&mut host, &command, Answer::Rejected);
            assert!(is_asked && !told.contains("Stop trying"), "{command}: {told}");
        }
    }
}

#[test]
fn outside_the_tier_a_plain_no_is_left_to_the_host_until_it_is_retried() {
    let mut host = Host::new();
    host.session.preset = Preset::Named("workspace-write".to_owned());
    assert_eq!(attempt(&mut host, "touch a", Answer::Rejected).1, "");
    assert!(attempt(&mut host, "touch a", Answer::Rejected).1.contains("Stop trying"));
    assert!(attempt(&mut host, "touch b", Answer::TimedOut).1.contains("Nobody answered"));
}

#[test]
fn a_retry_does_not_reach_the_classifier_and_the_next_turn_starts_afresh() {
    let mut host = asking_host();
    assert_eq!([(); 2].map(|()| attempt(&mut host, UNKNOWN, Answer::Rejected).0), [true; 2]);
    host.user_message = None;
    assert_eq!(host.begin(UNKNOWN).1, Step::Refuse);

    host.session.turn = Some(2);
    assert!(matches!(host.begin(UNKNOWN).1, Step::Classify { .. }));
}

#[test]
fn a_rejection_with_a_message_leaves_room_for_another_try() {
    let mut host = Host::new();
    for _ in 0..3 {
        let (call, Step::Ask { ticket }) = host.begin(DANGEROUS) else { panic!("not asked") };
        host.engine.amend_answer(ticket, Amendment { remember: None, message: Some("Test first.".to_owned()) });
        _ = host.answer(Step::Ask { ticket }, Answer::Rejected);
        assert!(host.engine.feedback(call.execution).unwrap().ends_with("The user says: Test first."));
        host.engine.finish(call.execution, false);
    }
}

#[test]
fn where_nobody_can_be_asked_a_retry_is_told_to_stop_and_keeps_its_cause() {
    let mut host = asking_host();
    let told = [(); 3].map(|()| attempt(&mut host, UNKNOWN, Answer::Unavailable).1.contains("Stop trying"));

    assert_eq!((told, host.last_cause().as_str()), ([false, true, true], "long-message"));
}
