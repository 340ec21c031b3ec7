//! Pins the texts that a model and a person act on.

use warrant_authority::{Cause, Escalation, SessionPermissions, Tier, wording};
use warrant_policy::{Assessment, Reason, Risk};

fn reason(rule: &'static str, risk: Risk, message: &str) -> Reason {
    Reason { rule, risk, message: message.to_owned(), subject: String::new(), instead: "use a new branch", span: None }
}

fn force_push() -> Assessment {
    let reasons =
        vec![reason("git.force-push", Risk::Dangerous, "force-pushes main"), reason("a.b", Risk::Unknown, "runs x")];
    Assessment { reasons, ..Assessment::default() }
}

#[test]
fn the_question_names_the_danger_and_the_escalation() {
    let escalation = Escalation {
        mode: "danger-full-access".into(),
        is_to_full_access: true,
        justification: "Safe.\n\u{1b}[2J".into(),
        reason: String::new(),
    };
    assert_eq!(
        wording::question(&force_push(), Some(&escalation)),
        "dsh-warrant: this call force-pushes main [git.force-push]. Allowing it also widens its sandbox to \
         danger-full-access. The agent says: Safe.\\n\\u{1b}[2J"
    );
}

#[test]
fn a_child_is_told_to_hand_the_step_to_its_parent() {
    let child = SessionPermissions { tier: Tier::Auto, full_access: false, can_ask: false, child: true };
    assert_eq!(
        wording::denial(Cause::Dangerous, &force_push(), child),
        "dsh-warrant denied this call: it force-pushes main [git.force-push]. It needs the user's approval, which a \
         child agent cannot ask for. Hand this step to your parent agent. Do not try to get the same effect another \
         way. Instead, use a new branch."
    );
}

#[test]
fn many_findings_of_one_kind_do_not_hide_another() {
    let deletes = (0..9).map(|number| reason("fs.delete", Risk::Dangerous, &format!("deletes {number}")));
    let assessment = Assessment { reasons: deletes.chain(force_push().reasons).collect(), ..Assessment::default() };
    let question = wording::question(&assessment, None);

    assert!(question.contains("[git.force-push]") && question.ends_with("and 5 more."), "{question}");
}

#[test]
fn invisible_characters_are_shown_and_ordinary_ones_left_alone() {
    assert_eq!(wording::visible("a\u{202e}\u{200b}\u{9b}\u{3164}\r", 9), r"a\u{202e}\u{200b}\u{9b}\u{3164}\r");
    assert_eq!(wording::visible(r#"é 文件 "a" \ 'b'"#, 99), r#"é 文件 "a" \ 'b'"#);
    assert_eq!(wording::visible("abcd", 3), "abc…");
}
